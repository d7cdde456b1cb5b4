package option

import "testing"

func TestSpelling(t *testing.T) {
	defer usesFlags.Store(false)
	fixed := Error("{MaxSize} needs {Logic fo}, {Definitions} or {Program.Timeout}")
	for _, want := range [][2]string{
		{`Options.MaxSize needs Options.Logic "fo", Options.Definitions or Program.Timeout`, `give Options.Ignore "{As}"`},
		{"--max-size needs --logic fo, --define or --oracle-timeout", "give --ignore {As}"},
	} {
		if got := [2]string{fixed.Error(), Errorf("give {Ignore %s}", "{As}").Error()}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		UseFlags()
	}
}
