// Backlog.md compares the numbers in its IDs by value, so `task-7` is also `BACK-007`.

const withoutZeros = (key: string) => key.replace(/(?<=-)[\d.]+$/, (number) => number.replace(/\b0+(?=\d)/g, ""))

export const looksLikeBacklogId = (name: string) => /^[a-z]+-\d+(\.\d+)*$/i.test(name)

/** `task-` stands for whichever prefix the project has chosen. */
export const namesBacklogTask = (name: string, key: string) => {
  const id = withoutZeros(key.toUpperCase())
  return [id, id.replace(/^(?!DRAFT-)[A-Z]+-/, "TASK-")].includes(withoutZeros(name.toUpperCase()))
}
