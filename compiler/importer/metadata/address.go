package metadata

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/datus/datus/schema"
)

// malformedURL says what is wanted and nothing of what was given, since url_env
// may name any variable.
func malformedURL(databaseType schema.DatabaseType, form string) error {
	return schema.Errorf(schema.CodeSource, schema.Position{}, "the variable that url_env names does not hold a valid %s URL", databaseType).
		WithDetail("The form is "+form+".", "Percent-encode any of @ : / ? # % in the password, and check the parameters.",
			"The value is not shown, as it may hold a secret.")
}

// address is a server's URL, less the parameters that datus takes for itself.
type address struct {
	*url.URL
	parameters url.Values
	timeouts   timeouts
	// secrets are the passwords and tokens in it, as written and decoded.
	secrets []string
}

// parseAddress accepts a URL with one of the schemes. It refuses one in which a
// password that was not percent-encoded would pass for a host or a database.
func parseAddress(text string, schemes ...string) (address, bool) {
	text = strings.TrimSpace(text)
	parsed, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || !strings.HasPrefix(text[len(parsed.Scheme):], "://") ||
		strings.Contains(text, "#") || strings.Contains(parsed.EscapedPath(), "@") {
		return address{}, false
	}
	target, ok := parseParameters(parsed.RawQuery)
	target.URL = parsed
	if password, has := parsed.User.Password(); has {
		authority, _, _ := strings.Cut(text[len(parsed.Scheme+"://"):], "?")
		_, written, _ := strings.Cut(authority[:strings.LastIndexByte(authority, '@')], ":")
		target.secrets = append(target.secrets, written, password)
	}
	return target, ok
}

func parseParameters(query string) (address, bool) {
	// Trino separates the items of one parameter with semicolons.
	parameters, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
	if err != nil {
		return address{}, false
	}
	target := address{parameters: parameters, timeouts: defaultTimeouts()}
	for name, values := range parameters {
		if strings.Contains(name, "@") {
			return address{}, false
		}
		if slices.Contains([]string{"password", "sslpassword", "accessToken", "extra_credentials"}, name) {
			target.secrets = append(target.secrets, values[0], url.QueryEscape(values[0]))
		}
	}
	ok := target.takeTimeout("connect_timeout", &target.timeouts.connect) && target.takeTimeout("query_timeout", &target.timeouts.query)
	return target, ok
}

// take removes a parameter and gives its value.
func (a address) take(name string) string {
	value := a.parameters.Get(name)
	a.parameters.Del(name)
	return value
}

// takeTimeout reads seconds, as libpq does, or a duration such as "2m". There
// is no waiting for ever: zero keeps the default.
func (a address) takeTimeout(name string, limit *time.Duration) bool {
	value := a.take(name)
	if value == "" {
		return true
	}
	if _, err := strconv.Atoi(value); err == nil {
		value += "s"
	}
	duration, err := time.ParseDuration(value)
	if duration > 0 {
		*limit = duration
	}
	return err == nil
}

// query encodes the parameters. Not every driver reads "+" as a space.
func (a address) query() string { return strings.ReplaceAll(a.parameters.Encode(), "+", "%20") }

// String gives the URL for the driver.
func (a address) String() string {
	whole := *a.URL
	whole.RawQuery = a.query()
	return whole.String()
}
