[[ $BUILD =~ ^[1-9][0-9]*$ ]] || exit 0
api() {
  curl --silent --show-error --max-time 60 --header "Authorization: Bearer $TOKEN" "${@:2}" \
    "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1"
}
state=$RUNNER_TEMP/state.json
answer=$(api "contents/build-state.json?ref=ciharness/state/$BUILD" --retry 3 --output "$state" \
  --header "Accept: application/vnd.github.raw" --write-out "%{http_code}")
if [[ $answer == 200 ]]; then
  key=$(sha256sum <"$state" | cut -c1-12) text=$STALLED_EN
  grep -q '^ "language": "zh"' "$state" && text=$STALLED_ZH
elif [[ $answer == 404 ]]; then
  key=$GITHUB_RUN_ID text=$UNSTARTED_EN
  LC_ALL=C grep -qP '[\xe4-\xe9]|\\u[4-9]' "$GITHUB_EVENT_PATH" && text=$UNSTARTED_ZH
else
  key=unread text="$STALLED_EN\\n\\n$STALLED_ZH"
fi
# One comment and one more try for each state, or a lasting fault would start runs for ever.
marker="<!-- ciharness:alarm-$key -->"
for page in $(seq 25); do
  comments=$(api "issues/$BUILD/comments?per_page=100&page=$page" --fail --retry 3)
  [[ $comments == *"ciharness:alarm-$key"* ]] && exit 0
  [[ $comments == *'"body"'* ]] || break
done
text=${text//"{url}"/$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID}
post=(--fail --output /dev/null --header "Content-Type: application/json" --data)
api "issues/$BUILD/comments" "${post[@]}" "{\"body\": \"$marker\\n$text\"}"
if [[ $answer != 404 ]]; then
  api actions/workflows/ciharness.yml/dispatches "${post[@]}" "{\"ref\": \"$GITHUB_REF\", \"inputs\": {\"build\": \"$BUILD\"}}"
fi
