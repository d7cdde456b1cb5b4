version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, revive, unconvert]
  settings:
    misspell:
      mode: restricted
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
