# Runs each script in the given folder as one test, and reports them as JUnit XML.
{
  echo '<testsuite name="scripts">'
  for script in "$1"/*.sh; do
    sh "$script" >&2 && outcome='' || outcome='<failure message="The script failed."/>'
    echo "<testcase classname=\"$script\" name=\"runs\">$outcome</testcase>"
  done
  echo '</testsuite>'
} > "$JUNIT_DIR/report.xml"
