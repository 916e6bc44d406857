# What `kanban demo` shows. It starts in an empty folder, with a home folder of its own.
set -eu

say() {
    printf '\n'
    printf "$STRONG%s$PLAIN\n" "$@"
    sleep "$SECONDS_TO_READ"
}

show() {
    printf '\n$ %s\n' "$1"
    eval "$1" < /dev/null 2>&1
}

say 'This is a demo, in a scratch repository that is removed at the end.' \
    'The agents are scripted: they are a shell script, and no model is asked.' \
    'All else is real: the commands, the board, git, the check and the landing.'

mkdir shop
cd shop
git init --quiet --initial-branch=main
git config user.name You
git config user.email you@example.com
echo data/ > .gitignore
cat > check.sh <<'END'
for test in test_*.sh; do
    [ -f "$test" ] || continue
    sh "$test" || { echo "FAILED $test"; exit 1; }
    echo "ok $test"
done
END
cat > kanban.yaml <<END
id_prefix: DEMO
run:
  agent: scripted
  agents: 3
  pause: 1s
  check: sh check.sh
  sandbox: $SANDBOX
  profiles:
    scripted: { command: [sh, -c, '. "\$KANBAN_PROJECT/../agent.sh"'] }
END
kanban init > /dev/null
git add --all
git commit --quiet --message 'Open the shop'
mkfifo ../serving
kanban serve --port 0 > ../serving 2> ../serve.log &
read -r _ < ../serving || { cat ../serve.log >&2; exit 1; }

say '1. You write a backlog for a small shop. The receipt needs the first two tickets.'
show "kanban add 'Add up a basket' -s todo -l scripted"
show "kanban add 'Show a price' -s todo -l scripted"
show "kanban add 'Print a receipt' -s todo -l scripted --blocked-by 1 --blocked-by 2"
show "kanban add 'Write a README' -s todo -l scripted"

say '2. The scripted agents run-1, run-2 and run-3 work side by side, each on its own branch.' \
    '   DEMO-1 will fail the check, so it goes back to its agent before you see it.'
show 'kanban run scripted --once'

say '3. The agent of DEMO-2 has a question. It waits in your inbox, and you answer it.'
show 'kanban inbox'
show 'kanban answer 2 Euros'

say '4. DEMO-2 goes on, and then DEMO-3 is built on top of both of its blockers.'
show 'kanban run scripted --once'

say '5. You review the receipt, and send it back with a remark on one line.' \
    '   When it returns, you read only what has changed.'
show 'kanban diff 3'
show "kanban reject 3 --at receipt.sh:1 'Customers should not see this.'"
show 'kanban run scripted --once'
show 'kanban diff 3 --since-review'

say '6. You accept all three. Each lands only if main passes the check with it.'
show 'kanban accept 1 2 3'

say '7. Main is green, with one commit for each ticket.' \
    '   Scripted agents use no tokens, so this cost nothing. Real ones report theirs.'
show 'git log --oneline'
show 'sh check.sh'
show 'sh receipt.sh 250 1000'
show 'kanban report'

if [ -t 0 ] && [ -t 1 ]; then
    say 'DEMO-4 is left for you. To review it, and to see the board, open this link:'
    kanban open 4 | cat
    printf '\nPress Enter to end the demo. '
    read -r _ || true
fi
say 'In a repository of your own: kanban init, kanban doctor, and kanban run claude (or codex).'
