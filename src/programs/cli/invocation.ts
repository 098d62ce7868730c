import type { Stdin } from "./input.ts"
import type { Terminal } from "./output.ts"

/** A command line, and the process around it. */
export interface Invocation {
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Readonly<Record<string, string | undefined>>
  readonly program: ReadonlyArray<string>
  readonly stdin: Stdin
  readonly terminal: Terminal
  readonly progress?: (text: string) => void
  readonly releaseSignals?: () => void
}
