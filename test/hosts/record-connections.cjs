// Preloaded into every Node process of a trial. It notes each start, connection, listener, datagram and name lookup.
const dgram = process.getBuiltinModule("node:dgram")
const dns = process.getBuiltinModule("node:dns")
const { appendFileSync } = process.getBuiltinModule("node:fs")
const net = process.getBuiltinModule("node:net")

const note = (line) => appendFileSync(process.env.CONNECTION_LOG, `${line}\n`)

const watch = (owner, method, describe) => {
  const original = owner[method]
  owner[method] = function (...args) {
    note(describe(...args.flat()))
    return original.apply(this, args)
  }
}

note(`start ${process.argv[2]}`)
watch(net.Socket.prototype, "connect", (target, host) => `connect ${target?.host ?? target?.path ?? host}`)
watch(net.Server.prototype, "listen", (target, host) => `listen ${target?.host ?? host}`)
watch(dgram.Socket.prototype, "send", () => "datagram")
for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
  for (const method of Object.getOwnPropertyNames(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name))) {
    watch(owner, method, (name) => `lookup ${name}`)
  }
}
