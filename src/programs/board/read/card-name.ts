import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"

export const cardNameOf = ({ external_key: key, title }: Pick<Work, "external_key" | "title">) => ({
  key,
  label: shortKey(key),
  title
})
