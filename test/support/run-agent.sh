# A scripted agent for `awr run`. $PLAN/KEY says how it behaves, and it leaves its prompts beside that file.
set -e
way=$(cat "$PLAN/$AWR_WORK" 2>/dev/null || echo honest)
echo >> "$PLAN/$AWR_WORK.starts"
start=$(($(wc -l < "$PLAN/$AWR_WORK.starts")))
prompt="$PLAN/$AWR_WORK.prompt.$start"
cat > "$prompt"

work() { mkdir -p parts && echo "export const part = '$AWR_WORK'" > "parts/$AWR_WORK.js"; }
finish() { awr verify && awr done --check 1="The check passes"; }
told() { grep -q "$1" "$prompt"; }

case $way in
  honest) work; finish ;;
  crash) told "Next action: Finish it" || { work; awr save --did "Wrote it" --next "Finish it"; kill -9 $$; }; finish ;;
  hang) [ $start -gt 1 ] || { echo $$ > "$PLAN/$AWR_WORK.pid"; exec sleep 600; }; work; finish ;;
  ask) told "Take blue" || { awr save --next "Paint it" --ask "Which colour?"; exit; }; work; finish ;;
  # Both add a line at the end of one file.
  conflict)
    grep -v '^[<=>]\{7\}' list.txt > list.new
    grep -qx "$AWR_WORK" list.new || echo "$AWR_WORK" >> list.new
    mv list.new list.txt; finish ;;
  # No two files may name the same port.
  clash) mkdir -p ports; if told "is taken twice"; then echo "$AWR_WORK"; else echo 80; fi > "ports/$AWR_WORK"; finish ;;
  wait-for-*) until [ -e "$PLAN/${way#wait-for-}" ]; do sleep 0.1; done; work; finish ;;
  drops-test) work; rm -f till.test.js; finish ;;
  guts-check) work; echo "exit 0" > check.sh; finish ;;
  breaks-after) rm -f broken; work; finish; touch broken ;;
  ticks) work; sed -i.old -e "s/\[ \] $AWR_WORK /[x] $AWR_WORK /" -e "/id: $AWR_WORK\$/,/status:/s/status: .*/status: completed/" $LEDGER; rm $LEDGER.old ;;
  idle) finish ;;
  gives-up) awr stop --blocked "The rate is unknown" ;;
  fails) work; echo "Out of ideas $start" > "parts/$AWR_WORK.txt"; echo "It went wrong"; exit 3 ;;
  no-login) echo "Please log in"; exit 1 ;;
  *) eval "$way" ;;
esac
