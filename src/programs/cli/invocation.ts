import * as Effect from "effect/Effect"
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
  /** Asks the person at the terminal, if there is one. Nothing if their input ends first. */
  readonly ask?: ((question: string) => Effect.Effect<string | undefined>) | undefined
  readonly releaseSignals?: () => void
}
