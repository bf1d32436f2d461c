package eval

import (
	"fmt"
	"regexp"
	"time"
)

// namesDate reports whether text gives the day's date in full: in digits, with the year first or last,
// or with the month's English name.
func namesDate(text string, date time.Time) bool {
	name := date.Month().String()
	year := date.Year()
	month := fmt.Sprintf(`(0?%d|%s|%.3s|%.4s)`, date.Month(), name, name, name)
	day := fmt.Sprintf(`0?%d(st|nd|rd|th)?`, date.Day())
	const gap = `(\W{1,4}|\W(day\W)?of\W|\Wthe\W)`
	forms := fmt.Sprintf(`(?i)\b(%[1]d%[4]s%[2]s%[4]s%[3]s|(%[3]s%[4]s%[2]s|%[2]s%[4]s%[3]s)%[4]s%[1]d)(\D|$)`,
		year, month, day, gap)
	return regexp.MustCompile(forms).MatchString(text)
}
