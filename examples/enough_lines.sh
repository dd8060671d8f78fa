# Ready once a file has enough lines. To make it a sensor: npx fantail sensor f/team/enough_lines.sh --retry-exit-code 75
file="$1"
at_least="${2:-1}"

NOT_YET=75

if ! [[ $at_least =~ ^[0-9]+$ ]]; then
  echo "at_least must be a whole number"
  exit 2
fi
if [ ! -f "$file" ]; then
  echo "$file is not there"
  exit $NOT_YET
fi

lines=$(($(wc -l < "$file")))
if [ "$lines" -lt "$at_least" ]; then
  echo "$lines of $at_least lines"
  exit $NOT_YET
fi

# The last line of output is the sensor's value.
echo "$lines"
