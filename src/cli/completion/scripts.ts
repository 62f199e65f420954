/**
 * Each script hands the line up to the cursor to `memoryctl completion <shell> --line`, so none needs to change when
 * the commands do. The answer's first line is `files`, `folders`, `programs` or `words`. After `words`, each line is a
 * word, a tab and a note. People keep copies of these scripts, so that format must stay.
 */
export const SCRIPTS = {
  bash: `# Completions for memoryctl
_memoryctl() {
  local line=\${COMP_LINE:0:COMP_POINT} kind word note
  # Bash replaces only what follows the last = or @ of a word.
  local last=\${line##* }
  local kept=\${last%"$2"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word note; do COMPREPLY+=("\${word#"$kept"}"); done
  } < <(memoryctl completion bash --line "$line" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
      compopt -o filenames
      mapfile -t COMPREPLY < <(compgen -c -- "$2")
      ;;
  esac
}
complete -F _memoryctl memoryctl
`,

  zsh: `#compdef memoryctl
_memoryctl() {
  local -a answer described
  answer=("\${(@f)$(memoryctl completion zsh --line "\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)}")
  [[ $answer[1] == words ]] || compset -P '--[^=]#='
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    programs) _command_names -e ;;
    words)
      described=("\${(@)\${(@)answer[2,-1]%$'\\t'}/$'\\t'/:}")
      _describe -V memoryctl described
      ;;
  esac
}
if [[ $funcstack[1] == _memoryctl ]]; then
  _memoryctl "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _memoryctl memoryctl
fi
`,

  fish: `# Completions for memoryctl
function __memoryctl_complete
    set -l answer (memoryctl completion fish --line (commandline -cp | string join ' ') 2>/dev/null)
    set -l word (commandline -ct)
    switch "$answer[1]"
        case files
            __fish_complete_path (string replace -r -- '^--[^=]*=' '' "$word")
        case folders
            __fish_complete_directories "$word"
        case programs
            complete -C "$word"
        case words
            string join \\n -- $answer[2..]
    end
end
complete -c memoryctl -f -k -a '(__memoryctl_complete)'
`,
};
