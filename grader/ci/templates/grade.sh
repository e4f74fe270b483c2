while read -r sheet <&3; do
  if [ -z "$sheet" ]; then continue
  elif [ -f "submissions/$sheet.zip" ] && [ -n "$(ls "submissions/$sheet" 2>/dev/null)" ]; then
    echo "Both submissions/$sheet.zip and submissions/$sheet/ hold hand-ins. Keep one."
    status=1
    continue
  elif [ -f "submissions/$sheet.zip" ]; then set -- "submissions/$sheet.zip"
  elif [ -n "$(ls "submissions/$sheet" 2>/dev/null)" ]; then set -- "submissions/$sheet"
  elif [ -d repositories ]; then set -- repositories --git repos
  else
    echo "Nothing was handed in for $sheet yet."
    continue
  fi
  if [ -f "submissions/$sheet.csv" ]; then set -- "$@" --lms-table "submissions/$sheet.csv"; fi
  # shellcheck disable=SC2086
  grader grade "$sheet" "$@" --junit "reports/$sheet/junit.xml" ${GRADE_OPTIONS:-} || status=1
done 3<<SHEETS
$sheets
SHEETS
