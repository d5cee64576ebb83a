#!/bin/sh
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
project=$(cd "$(dirname "$0")/../.." && pwd)

the_chart_shows_the_table() {
    python3 "$project/tests/bench/draw_chart.py" "$project/docs/performance.md" >drawn
    diff drawn "$project/docs/performance.svg"
}

if command -v python3 >/dev/null; then
    run_test the_chart_shows_the_table
else
    skip_test the_chart_shows_the_table "needs Python"
fi
end_tests
