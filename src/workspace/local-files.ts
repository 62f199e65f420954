/** Files that change how a program runs, and that people keep out of git. */

const SECRET =
  /(?:^|\/)(?:\.env(?:rc)?(?:[._-][^/]*)?|[^/]+\.(?:env|pem|key|tfvars)|\.dev\.vars|\.(?:npm|net|pypi)rc|[^/]*(?:secrets?|credentials?)(?:\.(?:json|ya?ml|toml|ini|txt))?)$/i;
const TEMPLATE = /\.(?:example|sample|template|dist)$/;
const SETTINGS =
  /(?:\.(?:json|ya?ml|toml|ini|cfg|conf|properties|work)|(?:^|\/)\.\w+rc|(?:local|config|settings)[^/]*\.(?:py|rb|php|[cm]?[jt]s|exs|sh|mk|xml))$/i;
/** Files that checks, editors and agents generate. */
const GENERATED =
  /(?:^|\/)\.(?:claude|codex|cursor|gemini|idea|vscode)\/|(?:cover|report|result|cache|junit|stats|\.d\.ts$)[^/]*$/i;

/** Whether a file may hold secrets. Its content is never hashed, since a short secret can be guessed from a hash. */
export function isSecretFile(file: string): boolean {
  return SECRET.test(file) && !TEMPLATE.test(file);
}

/** Whether an ignored file holds settings. */
export function isLocalSettings(file: string): boolean {
  return isSecretFile(file) || (SETTINGS.test(file) && !GENERATED.test(file));
}
