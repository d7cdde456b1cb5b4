package eval

// WithSmall makes guards of more than n candidates count as large, so that tiny structures take every detour.
func WithSmall(n int) Option { return func(s *settings) { s.small = n } }
