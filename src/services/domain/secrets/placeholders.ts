const standIns = new Set(
  "your yours my example sample placeholder changeme dummy fake redacted withheld here todo tbd password passwd pass pwd secret token key value none null".split(
    " "
  )
)

/** A value that is plainly there to be replaced. */
export const isPlaceholder = (value: string) =>
  /^(\$\{?[A-Za-z_(]|\{\{|%\w+%|<.*>$|\[(redacted|withheld)\])/i.test(value) ||
  /\*\*\*|\.\.\.|…|x{5}|X{5}|EXAMPLE|^[xX]+$|[-_]xxx|[-_](yyy|zzz)$/.test(value) ||
  /^(\[[A-Za-z_ -]+\]|\{[A-Za-z_.]+\}|#\{.+\}|%s|%\(\w+\)s)$/.test(value) ||
  /^(change|replace)([-_ ]?(me|this)|[-_ ](it|in|with))([-_ ][a-z]+)*$/i.test(value) ||
  new Set(value.replace(/[-_]/g, "")).size <= 1 ||
  isWorded(value)

/** Made of plain words, one of which says that it stands in. A random run among them makes it real. */
function isWorded(value: string) {
  const words = value.replace(/([a-z]{2})([A-Z][a-z]{2})/g, "$1 $2").split(/[-_. ]+/)
  return (
    words.some((word) => standIns.has(word.toLowerCase())) &&
    words.every((word) => /^([A-Za-z][a-z]{0,13}|[A-Z]{1,14})?\d{0,3}$/.test(word))
  )
}
