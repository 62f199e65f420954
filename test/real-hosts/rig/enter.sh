#!/bin/sh
# First process in the new namespaces: enter.sh <checkout> <node prefix> <real home> <command...>
set -eu
checkout=$1 node_prefix=$2 real_home=$3
shift 3

ip link set lo up

# Open descriptors keep these two folders reachable while whatever holds them is covered.
exec 3<"$checkout" 4<"$node_prefix"
# /tmp and /run go too, because a network namespace does not cut off the Unix sockets in them.
for folder in "$real_home" /home /tmp /run; do
  if [ -d "$folder" ] && [ "$folder" != / ]; then mount -n -t tmpfs tmpfs "$folder"; fi
done
uncover() {
  [ "$2" -ef "/proc/self/fd/$1" ] && return
  mkdir -p "$2"
  mount -n --no-canonicalize --rbind "/proc/self/fd/$1" "$2"
}
uncover 4 "$node_prefix"
uncover 3 "$checkout"
exec 3<&- 4<&-

cd "$checkout"
# No exec: the shell stays as process 1 and reaps the hosts' orphans.
"$@"
