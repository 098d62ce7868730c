import { posix } from "node:path"

const folderName = (path: string) => posix.basename(posix.dirname(path.replace(/\*.*/, "x"))).replace(/^\.$/, "")
const stem = (path: string) => posix.parse(path).name.replaceAll("*", "")
const wholePath = (path: string) => path.replace(/\/?\*/g, "").replaceAll("/", "-")

/** Such as specs/search/tasks.md: every feature numbers its tasks from 1, and more features will come. */
const isPerFeature = (path: string) => /^[^/*]+\/[^*]+\/tasks\.md$/i.test(path)

/** The `key_prefix` of each ledger that needs one, given the keys that each holds when read alone. */
export const keyPrefixes = (keysByLedger: ReadonlyMap<string, ReadonlyArray<string>>): ReadonlyMap<string, string> => {
  const holders = new Map<string, number>()
  for (const keys of keysByLedger.values()) for (const key of keys) holders.set(key, (holders.get(key) ?? 0) + 1)
  const needy = [...keysByLedger]
    .filter(([path, keys]) => isPerFeature(path) || keys.some((key) => holders.get(key) !== 1))
    .map(([path]) => path)

  const chosen = new Map<string, string>()
  for (const nameOf of [folderName, stem, wholePath]) {
    const open = needy.filter((path) => !chosen.has(path))
    const names = [...chosen.values(), ...open.map(nameOf)]
    for (const path of open) {
      const name = nameOf(path)
      if (name.trim() !== "" && names.indexOf(name) === names.lastIndexOf(name)) chosen.set(path, name)
    }
  }
  return chosen
}
