// Standard input and output as a transport. The SDK's own would close on a message that overflows its buffer.
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js"
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from "@modelcontextprotocol/sdk/shared/stdio.js"
import { ErrorCode, type JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { pipeline, type Readable, Transform, type Writable } from "node:stream"
import { explain } from "../../services/domain/errors.ts"
import { tooLarge } from "./call.ts"
import { resultOf } from "./results.ts"

const mostOutlined = 4096

/** Reads a JSON object piece by piece and keeps only its top level, since a request's ID may come after its arguments. */
const makeOutline = () => {
  let [text, depth, isQuoted, isEscaped] = ["", 0, false, false]
  const read = (piece: Buffer) => {
    for (const character of piece.toString("latin1")) {
      const depthBefore = depth
      if (isEscaped) isEscaped = false
      else if (character === '"') isQuoted = !isQuoted
      else if (isQuoted) isEscaped = character === "\\"
      else if (character === "{" || character === "[") depth++
      else if (character === "}" || character === "]") depth--
      if (Math.min(depth, depthBefore) <= 1 && text.length < mostOutlined) text += character
    }
  }
  return { read, text: () => Buffer.from(text, "latin1").toString() }
}

/** Passes on whole lines. One that is too long is never held in memory, and `refuse` gets its outline. */
const boundedLines = (mostBytes: number, refuse: (outline: string) => void) => {
  const held: Array<Buffer> = []
  let size = 0
  let outline: ReturnType<typeof makeOutline> | undefined
  return new Transform({
    transform(chunk: Buffer, _, done) {
      for (let from = 0; from < chunk.length;) {
        const afterLine = chunk.indexOf("\n", from) + 1
        const piece = chunk.subarray(from, (from = afterLine || chunk.length))
        held.push(piece)
        size += piece.length
        if (size > mostBytes) held.splice(0).forEach((outline ??= makeOutline()).read)
        if (afterLine === 0) break
        if (outline) refuse(outline.text())
        else this.push(Buffer.concat(held.splice(0)))
        size = 0
        outline = undefined
      }
      done()
    },
    // So that the SDK is given one line at a time.
    readableObjectMode: true
  })
}

const decodeEnvelope = Schema.decodeOption(
  Schema.parseJson(
    Schema.Struct({ id: Schema.optional(Schema.Union(Schema.String, Schema.Number)), method: Schema.String })
  )
)

/** A notification gets no answer. A tool's call gets the one that any oversized arguments get. */
const answerTo = (outline: string): JSONRPCMessage | undefined => {
  const { id, method } = Option.getOrUndefined(decodeEnvelope(outline)) ?? {}
  if (id === undefined && method !== undefined) return undefined
  if (id !== undefined && method === "tools/call")
    return { jsonrpc: "2.0", id, result: resultOf({}, explain(tooLarge())) }
  return { jsonrpc: "2.0", id, error: { code: ErrorCode.InvalidRequest, message: "The message is too large." } }
}

export const stdioTransport = (input: Readable, output: Writable) => {
  const lines = boundedLines(STDIO_DEFAULT_MAX_BUFFER_SIZE, (outline) => {
    const answer = answerTo(outline)
    if (answer) void transport.send(answer)
  })
  // An input that breaks has ended.
  const transport = new StdioServerTransport(
    pipeline(input, lines, () => {}),
    output
  )
  return transport
}
