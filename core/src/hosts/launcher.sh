#!/bin/sh
# Written by `ah install @HOST@`. It finds ah and hands over; commit it as it is.

for ah in "${0%/*}/../local/bin/ah" "$(command -v ah)" "${CARGO_HOME:-$HOME/.cargo}/bin/ah"; do
    if [ -f "$ah" ] && [ -x "$ah" ]; then
        [ "$1" = --version ] && exec "$ah" --version
        exec "$ah" hook @HOST@ "$@"
    fi
done

missing="This project's hooks need ah, which is not in .agentic/local/bin, on PATH or in cargo's bin folder."
remedy="Install it from a checkout of its source with: cargo install --locked --path ."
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
