package cli

// Each script hands datus the words after its name, unquoted, up to the cursor.
// It gets back a line for each candidate, with a tab before the description, or
// the one line completeFiles.

const bashCompletion = `# bash completion for datus. Load it with: eval "$(datus completion bash)"
_datus() {
	local line current words=()
	# COMP_WORDS keeps quotes and splits at "=". xargs unquotes and runs nothing
	# that was typed. The underscore keeps an empty last word.
	while IFS= read -r line; do
		words+=("$line")
	done < <(printf '%s_' "${COMP_LINE:0:COMP_POINT}" | xargs printf '%s\n' 2>/dev/null)
	COMPREPLY=()
	((${#words[@]} > 1)) || return 0
	current=${words[${#words[@]} - 1]%_}
	words=("${words[@]:1:${#words[@]}-2}" "$current")
	while IFS=$'\t' read -r line _; do
		if [[ $line == :files ]]; then
			compopt -o default 2>/dev/null
		else
			# bash replaces only what follows the last "=".
			COMPREPLY+=("${line#"${current%"$2"}"}")
		fi
	done < <(command datus completion bash "${words[@]/#/--word=}" 2>/dev/null)
}
complete -F _datus datus
`

const zshCompletion = `#compdef datus
# zsh completion for datus. After compinit, load it with: source <(datus completion zsh)
_datus() {
	local -a typed lines
	typed=("${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}")
	lines=(${(f)"$(command datus completion zsh "--word=${^typed[@]}" 2>/dev/null)"})
	if [[ $lines[1] == :files ]]; then
		compset -P '--*='
		_files
	else
		lines=("${(@)lines//:/\\:}")
		lines=("${(@)lines/$'\t'/:}")
		_describe datus lines
	fi
}
if [[ $funcstack[1] == _datus ]]; then
	_datus "$@"
else
	compdef _datus datus
fi
`

const fishCompletion = `# fish completion for datus. Load it with: datus completion fish | source
function __datus_complete
	set -l typed (commandline -opc)
	set -e typed[1]
	set -l current (commandline -ct)
	set -l lines (command datus completion fish --word=$typed "--word=$current" 2>/dev/null)
	if test "$lines[1]" = :files
		set -l flag (string match -r -- '^--[^=]*=' "$current")
		printf '%s\n' "$flag"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current"))
	else
		string join \n -- $lines
	end
end
complete -c datus -f -a '(__datus_complete)'
`
