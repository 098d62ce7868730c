// Each script hands the words so far to `awr completions SHELL -- WORDS`, and offers the lines that come back.
// With no line, the shell offers file names.
export const scripts = {
  bash: `_awr() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <("$1" completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _awr awr`,

  zsh: `_awr() {
  local -a candidates
  candidates=(\${(f)"$(\${(Q)words[1]} completions zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  [[ $PREFIX == --*=* ]] && compset -P 1 '*='
  _describe awr candidates || _files
}
compdef _awr awr`,

  fish: `function __awr_complete
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  $words[1] completions fish -- $words[2..] "$current" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$current"
end
complete -c awr -f -a '(__awr_complete)'`
}
