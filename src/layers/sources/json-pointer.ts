/** A key as one step of a JSON Pointer. */
export const pointerStep = (key: string) => (/[~/]/.test(key) ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key)
