#!/bin/sh
# Written by `ah install @HOST@`. It finds ah and hands over; commit it as it is.
# Each line ends in a comment, so that the script still runs if git gives it CRLF line ends.

project=${0%.agentic/hooks/*}
action=$*

hand_over() {
    # shellcheck disable=SC2086 # An action may have a flag.
    if [ "$action" = --version ]; then "$1" --version; else "$1" hook @HOST@ $action; fi
    status=$?
    # These two mean that it could not be started, which a host would take for consent.
    [ $status = 126 ] || [ $status = 127 ] || exit $status
}

try() {
    [ -f "$1" ] && [ -x "$1" ] && hand_over "$1"
}

# Of packages for several systems, takes the one whose program runs here.
try_packages() {
    for package; do
        [ $# = 1 ] || "$package/bin/ah" --version >/dev/null 2>&1 && try "$package/bin/ah"
    done
}

try "$project.agentic/local/bin/ah"

# Other Python packages have a program called ah too.
for record in "$project".venv/lib/*/site-packages/ah_verify-* "$project".venv/Lib/site-packages/ah_verify-*; do
    [ -e "$record" ] && { try "$project.venv/bin/ah" || try "$project.venv/Scripts/ah"; }
done

for modules in node_modules/ah-verify/.. node_modules/ah-verify/node_modules node_modules/.pnpm/node_modules; do
    try_packages "$project$modules"/@ah-verify/*
done
try_packages "$project".yarn/unplugged/@ah-verify-*/node_modules/@ah-verify/*

command -v ah >/dev/null && hand_over ah
try "${CARGO_HOME:-$HOME/.cargo}/bin/ah"

missing="This project's hooks need ah, which is not in .agentic/local/bin, .venv, node_modules, on PATH or in cargo's bin folder."
remedy="If the project depends on ah-verify, install its dependencies. Otherwise, in a checkout of ah's source, run: cargo install --locked --path . (The packages named ah in public registries are other programs.)"
case $1 in
start | can-stop)
    # The agent cannot mend this, so a refused stop would only come round again.
    printf '{"systemMessage": "%s Nothing is verified. %s"}\n' "$missing" "$remedy"
    ;;
*)
    printf '%s\n%s\n' "$missing" "$remedy" >&2
    exit 2
    ;;
esac
