// Times and lengths of time, for people.
const twoDigits = (count: number) => String(count).padStart(2, "0")

/** On this machine's clock, to the minute. */
export const localTime = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ")

export const lengthOfTime = (milliseconds: number): string => {
  const seconds = Math.round(milliseconds / 1000)
  const minutes = Math.round(seconds / 60)
  if (seconds < 60) return `${seconds}s`
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h${twoDigits(minutes % 60)}m`
}

/** An ISO date, with or without a time. Without a zone it is local. Nothing for a day that does not exist. */
export const timeOfDate = (text: string): number | undefined => {
  const [, day, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? []
  const at = Date.parse(`${day}T${time}`)
  return Number.isNaN(at) || !new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`) ? undefined : at
}
