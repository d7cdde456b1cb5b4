package cli

import "strings"

// withoutPasswords hides the password of each address among args, in case a
// message quotes an argument that was given in the wrong place.
func withoutPasswords(message string, args []string) string {
	for _, arg := range args {
		if _, rest, isURL := strings.Cut(arg, "://"); isURL {
			if at := strings.LastIndexByte(rest, '@'); at >= 0 {
				if _, password, ok := strings.Cut(rest[:at], ":"); ok && password != "" {
					message = strings.ReplaceAll(message, ":"+password+"@", ":***@")
				}
			}
		}
		if _, rest, ok := strings.Cut(arg, "password="); ok && rest != "" {
			message = strings.ReplaceAll(message, "password="+rest, "password=***")
		}
	}
	return message
}
