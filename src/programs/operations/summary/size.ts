// Bounds the tokens of a JSON answer without the tokenizer, whose vocabulary costs several times a whole command.
import { clip } from "../../../services/domain/wording.ts"

/**
 * Never too low. No token is shorter than a byte, each word of AWR's own field names is at most two tokens,
 * and a control character may be printed as a six-byte escape.
 */
export const tokensAtMost = (value: object) =>
  Buffer.byteLength(
    JSON.stringify(value)
      .replace(/(?<=[{,]")[a-z_]+(?=":)/g, (name) => "..".repeat(name.split("_").length))
      .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "......")
  )

const costOf = (text: string) => tokensAtMost([text]) - '[""]'.length

/** The text, or as much of it as takes at most `tokens`, ending in an ellipsis. */
export const cut = (text: string, tokens: number) => {
  if (costOf(text) <= tokens) return text
  let length = tokens
  while (costOf(clip(text, length)) > tokens) length -= 1
  return clip(text, length)
}
