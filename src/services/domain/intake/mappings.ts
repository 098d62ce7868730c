// The --status-map and --field-map flags, as ledger options.
import * as Either from "effect/Either"
import { decodeInput, describeMismatch } from "../decode.ts"
import { InvalidInput } from "../errors.ts"
import { WorkStatus } from "../sources/facts.ts"
import { adapterTraits, MappableField, type SourceEntry, SourceOptions } from "../sources/manifest.ts"

export type Mappings = Pick<SourceOptions, "status_map" | "field_map">

const states = WorkStatus.literals.filter((status) => status !== "unknown")

// The user's own word may hold an equals sign, so each flag splits on the side of the fixed one.
const statusFlag = {
  option: "status_map",
  name: "--status-map",
  shape: /^(?<key>.+)=(?<value>[^=]+)$/s,
  fixed: "value",
  words: states,
  hint: `Write FROM=TO, such as pending=planned. TO is one of ${states.join(", ")}.`
} as const

const fieldFlag = {
  option: "field_map",
  name: "--field-map",
  shape: /^(?<key>[^=]+)=(?<value>.+)$/s,
  fixed: "key",
  words: MappableField.literals,
  hint: `Write FIELD=NAME, such as title=Summary. FIELD is one of ${MappableField.literals.join(", ")}.`
} as const

const readFlag = (flag: typeof statusFlag | typeof fieldFlag, given: ReadonlyArray<string>) => {
  const refuse = (problem: string) => new InvalidInput({ message: `${flag.name} ${problem}.`, hint: flag.hint })
  const map = new Map<string, string>()
  for (const text of given) {
    const { key = "", value = "" } = flag.shape.exec(text)?.groups ?? {}
    const pair = { key: key.trim(), value: value.trim() }
    if (pair.key === "" || pair.value === "") return Either.left(refuse(`needs two words around "=", not "${text}"`))
    pair[flag.fixed] = pair[flag.fixed].toLowerCase()
    const fixed = pair[flag.fixed]
    if (!flag.words.some((word) => word === fixed)) return Either.left(refuse(`does not know "${fixed}"`))
    if ((map.get(pair.key) ?? pair.value) !== pair.value) return Either.left(refuse(`maps "${pair.key}" twice`))
    map.set(pair.key, pair.value)
  }
  return Either.mapLeft(
    decodeInput(SourceOptions, map.size === 0 ? {} : { [flag.option]: Object.fromEntries(map) }),
    ({ path, problem }) => refuse(describeMismatch({ path: path.slice(1), problem }))
  )
}

export const readMappings = (
  statuses: ReadonlyArray<string> = [],
  fields: ReadonlyArray<string> = []
): Either.Either<Mappings, InvalidInput> =>
  Either.zipWith(readFlag(statusFlag, statuses), readFlag(fieldFlag, fields), (a, b) => ({ ...a, ...b }))

export const mapsAnything = ({ status_map, field_map }: Mappings) => (status_map ?? field_map) !== undefined

export const takesFieldMap = ({ adapter }: SourceEntry) => adapterTraits[adapter].options.includes("field_map")

/** The flags win over what a ledger's entry already maps. */
export const withMappings = (entry: SourceEntry, { status_map, field_map }: Mappings): SourceEntry =>
  entry.domain !== "ledger" || !mapsAnything({ status_map, field_map })
    ? entry
    : {
        ...entry,
        options: {
          ...entry.options,
          ...(status_map && { status_map: { ...entry.options?.status_map, ...status_map } }),
          ...(field_map && takesFieldMap(entry) && { field_map: { ...entry.options?.field_map, ...field_map } })
        }
      }
