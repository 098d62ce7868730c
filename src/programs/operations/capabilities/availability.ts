import { parametersOf } from "../../cli/flags.ts"
import type { Operation } from "../operation.ts"
import { capabilityTable } from "./table.ts"

const provides = (catalog: ReadonlyArray<Operation>, command: string) => {
  const [name, ...flags] = command.split(" --")
  const operation = catalog.find((candidate) => candidate.name === name)
  if (!operation) return false
  const parameters = parametersOf(operation)
  return flags.every((words) => {
    const [flag = "", choice] = words.split(" ")
    return parameters.some(({ names, choices }) => names.includes(flag) && (!choice || choices.includes(choice)))
  })
}

export const capabilitiesOf = (catalog: ReadonlyArray<Operation>) =>
  Object.entries(capabilityTable).map(([id, { commands, limitations = [] }]) =>
    commands.length > 0 && commands.every((command) => provides(catalog, command))
      ? { id, available: true, commands, limitations }
      : { id, available: false, commands: [], limitations: ["This version does not provide it."] }
  )
