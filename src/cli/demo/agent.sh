# The agent of `kanban demo`. Like a real one, it gets its brief on stdin and uses the commands.
set -eu
brief=$(cat)

brief_has() {
    case $brief in *"$1"*) ;; *) return 1 ;; esac
}

hand_in() {
    git add --all
    git -c user.name='Scripted agent' commit --quiet --message "$1"
    kanban call ticket::update status=in_review result="$1. (A scripted agent did this.)" > /dev/null
}

echo 'This is a scripted agent. No model is asked.'
sleep 1
case $KANBAN_TICKET in
DEMO-1)
    echo '[ "$(sh total.sh 250 1000)" = 1250 ]' > test_total.sh
    if brief_has 'FAILED test_total.sh'; then
        printf '%s\n' 'for cents; do sum=$((sum + cents)); done' 'echo "$sum"' > total.sh
        hand_in 'Add up all prices, and not only the last'
    else
        printf '%s\n' 'for cents; do sum=$cents; done' 'echo "$sum"' > total.sh
        hand_in 'Add up the prices'
    fi
    ;;
DEMO-2)
    if brief_has Euros; then
        echo 'printf "%d.%02d EUR\n" $(($1 / 100)) $(($1 % 100))' > price.sh
        echo '[ "$(sh price.sh 1205)" = "12.05 EUR" ]' > test_price.sh
        hand_in 'Show cents as euros'
    else
        kanban ask DEMO-2 'Which currency? (A scripted agent asks this.)' --choice Euros --choice Dollars --no-wait
    fi
    ;;
DEMO-3)
    {
        brief_has 'Customers should not see this' || echo 'echo "DEBUG $*"'
        echo 'echo "Total: $(sh price.sh "$(sh total.sh "$@")")"'
    } > receipt.sh
    echo 'sh receipt.sh 250 1000 | grep -q "Total: 12.50 EUR"' > test_receipt.sh
    hand_in 'Print the total of a basket'
    ;;
DEMO-4)
    printf '%s\n' '# Shop' '' 'To print a receipt, give it the prices in cents:' '' '    sh receipt.sh 250 1000' > README.md
    hand_in 'Say how to print a receipt'
    ;;
esac
