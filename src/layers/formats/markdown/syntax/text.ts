// Plain text as people write it in cells and labels: names, lists and empty values.

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim()

export const withoutCodeMarks = (text: string) => text.replaceAll("`", "")

/** A column header or label, folded so that `Depends-On:` and `📌 depends on (IDs)` are one name. */
export const nameOf = (label: string) =>
  label
    .normalize("NFKC")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/(?<=.)\([^()]*\)/g, " ")
    .replace(/[^\p{L}\p{N}#]+/gu, " ")
    .replace(/(?<=\p{Script=Han}) | (?=\p{Script=Han})/gu, "")
    .trim()

/** Splits `Owner: Ana` or `状态：完成` into its folded label and its value. */
export const labelledText = (text: string) => {
  // Bold marks survive parsing where Chinese text follows them without a space.
  const [, label, value = ""] = /^([^:：\n]{1,40})[:：](?:\*\*(?![/*]))?(.*)$/s.exec(text) ?? []
  return label === undefined ? undefined : { name: nameOf(label), value: value.trim() }
}

/** Whether a folded label announces the conditions under which something is done. */
export const isCriteriaName = (name: string) =>
  /^(?:[\d ]+)?(?:(?:success|acceptance|exit|completion|done) criteri(?:a|on)|criteria|acceptance|success|definition of done|done when|dod|conditions of satisfaction|[验驗]收|(?:[验驗]收|成功|完成)(?:标准|条件|標準|條件))$/.test(
    name
  )

export const slugOf = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "") || "section"

/** The ways of writing that a field is empty. */
export const isBlank = (text: string) => /^(?:[-–—/]*|\(?none\)?\.?|n\/a|null|无|無|暂无)$/i.test(text.trim())

export const splitList = (text: string) =>
  withoutCodeMarks(text)
    // A comma inside braces belongs to a glob.
    .split(/[，;；、\n]|,(?![^{}]{0,200}\})/)
    .map((part) => part.trim())
    .filter((part) => !isBlank(part))
