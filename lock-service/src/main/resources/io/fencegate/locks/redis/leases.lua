-- The lease rules for Redis: the twin of LeaseTable.java. One call runs one Command.
-- ARGV: the command's name in CommandType.java, its JSON, and the channel on which waiters are woken. The answer is JSON.
-- No key has a TTL, so the volatile-* eviction policies cannot take a lease. The keys are in docs/formats.md.

local META, LEASES, NUMBERS, HELD, WAITERS, QUEUE, DEADLINES, DUE, EVENTS = unpack(KEYS)
local FORMAT, WAITER_TTL_MS, HISTORY, HOLDERS_SHOWN = 1, 3000, 10000, 10
local EXPIRIES_PER_CALL = 200
local call = redis.call

local meta = call('HMGET', META, 'format', 'number')
if (tonumber(meta[1]) or FORMAT) > FORMAT then
  return redis.error_reply('FORMAT the leases have format ' .. meta[1] .. ' and this version knows up to ' .. FORMAT
    .. '. Upgrade Fencegate.')
end
local last_number = tonumber(meta[2]) or 0
local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)

-- tostring, '..' and cjson round numbers to 14 digits, and token numbers have 16. So they are stored as text.
local function digits(number)
  return string.format('%.0f', number)
end

-- cjson would write an empty list as {}.
local function list(json_values)
  return '[' .. table.concat(json_values, ',') .. ']'
end

local function load(hash, id)
  local json = id and call('HGET', hash, id)
  return json and cjson.decode(json)
end

local function record(event)
  call('HINCRBY', META, 'events', 1)
  if call('LPUSH', EVENTS, cjson.encode(event)) > HISTORY then
    call('RPOP', EVENTS)
  end
end

local function record_lease(lease, type, reason, at)
  record({at = at / 1000, type = type, number = lease.number, names = lease.names, owner = lease.owner, reason = reason})
end

local function show_lease(lease)
  return cjson.encode({number = lease.number, names = lease.names, owner = lease.owner, ttlMs = lease.ttlMs,
    acquiredAt = lease.acquiredAt / 1000, expiresInMs = lease.expiresAt - now, kept = lease.kept})
end

local function show_waiter(waiter)
  return cjson.encode({ticket = waiter.ticket, names = waiter.names, owner = waiter.owner, since = waiter.since / 1000})
end

local function found(lease)
  return lease and '{"lease":' .. show_lease(lease) .. '}' or '{}'
end

-- HELD has a key 'NAME \t ID' and QUEUE a key 'NAME \t TICKET ID' for each name. Tickets there have 16 digits.

local function queue_key(waiter, name)
  return name .. '\t' .. digits(1e15 + waiter.ticket) .. waiter.id
end

-- Visits the suffix of the first key of each name that conflicts with one of the names, until the visitor says no.
local function for_first_of_each_conflict(index, names, visitor)
  local function visit(prefix, one_name)
    local from = '[' .. prefix
    repeat
      local key = call('ZRANGEBYLEX', index, from, '(' .. prefix .. '\255', 'LIMIT', 0, 1)[1]
      if not key then
        return true
      end
      local tab = key:find('\t', 1, true)
      if not visitor(key:sub(tab + 1)) then
        return false
      end
      from = '[' .. key:sub(1, tab - 1) .. '\n'
    until one_name
    return true
  end

  for _, name in ipairs(names) do
    local slash = name:find('/', 1, true)
    while slash and slash < #name do
      if not visit(name:sub(1, slash) .. '\t', true) then
        return false
      end
      slash = name:find('/', slash + 1, true)
    end
    if not visit(slash and name or name .. '\t', not slash) then
      return false
    end
  end
  return true
end

local anyone_waits = call('EXISTS', QUEUE) == 1

-- The one rule: no conflict with a holder, and none with an earlier waiter.
local function may_have(names, ticket)
  return for_first_of_each_conflict(HELD, names, function() return false end)
    and (not anyone_waits or for_first_of_each_conflict(QUEUE, names, function(suffix)
      return suffix:sub(1, 16) - 1e15 >= ticket
    end))
end

local freed = {}

local function free(name)
  if anyone_waits and not freed[name] then
    freed[name] = true
    freed[#freed + 1] = name
  end
end

-- Only the first waiter of a name can be due. It stays due until it asks or leaves, since nobody can pass it.
local function wake()
  for_first_of_each_conflict(QUEUE, freed, function(suffix)
    local waiter = load(WAITERS, suffix:sub(17))
    if may_have(waiter.names, waiter.ticket) and call('SADD', DUE, waiter.id) == 1 then
      redis.pcall('PUBLISH', ARGV[3], waiter.id) -- an ACL may forbid it; KeepAlive then reports the waiter
    end
    return true
  end)
  freed = {}
end

local function save_lease(lease)
  call('HSET', LEASES, lease.id, cjson.encode(lease))
  call('ZADD', DEADLINES, lease.expiresAt, 'L' .. lease.id)
  return lease
end

local function renew(lease, ttl_ms)
  lease.ttlMs = ttl_ms
  lease.expiresAt = lease.holdUntil == 0 and now + ttl_ms or math.min(now + ttl_ms, lease.holdUntil)
  return save_lease(lease)
end

local function index_lease(lease)
  call('HSET', NUMBERS, lease.number, lease.id)
  for _, name in ipairs(lease.names) do
    call('ZADD', HELD, 0, name .. '\t' .. lease.id)
  end
end

local function remove_lease(lease)
  call('HDEL', LEASES, lease.id)
  call('HDEL', NUMBERS, lease.number)
  call('ZREM', DEADLINES, 'L' .. lease.id)
  for _, name in ipairs(lease.names) do
    call('ZREM', HELD, name .. '\t' .. lease.id)
    free(name)
  end
end

local function remove_waiter(waiter)
  call('HDEL', WAITERS, waiter.id)
  call('SREM', DUE, waiter.id)
  call('ZREM', DEADLINES, 'W' .. waiter.id)
  for _, name in ipairs(waiter.names) do
    call('ZREM', QUEUE, queue_key(waiter, name))
    free(name)
  end
end

local function live(request)
  local lease = load(LEASES, request.id)
  return lease and not lease.kept and lease.number == digits(request.number) and lease
end

local function grant(request)
  -- Following the clock keeps numbers rising after the whole state is lost.
  local number = digits(math.max(last_number + 1, micros))
  local lease = {id = request.id, number = number, names = request.names, owner = request.owner, acquiredAt = now,
    holdUntil = request.maxHoldMs == 0 and 0 or now + request.maxHoldMs, kept = false}
  call('HSET', META, 'format', FORMAT, 'number', number)
  index_lease(lease)
  record_lease(lease, 'granted', nil, now)
  return renew(lease, request.ttlMs)
end

local function enqueue(request)
  local waiter = {id = request.id, ticket = call('HINCRBY', META, 'ticket', 1), names = request.names,
    owner = request.owner, since = now}
  call('HSET', WAITERS, waiter.id, cjson.encode(waiter))
  for _, name in ipairs(waiter.names) do
    call('ZADD', QUEUE, 0, queue_key(waiter, name))
  end
end

local function scan(index, request, show)
  local rows = {}
  for _, prefix in ipairs(request.keyPrefixes) do
    -- Lua compares text by locale, so Redis is asked which of the two starting points comes later.
    local passed = call('ZLEXCOUNT', index, '[' .. prefix, '[' .. request.after) > 0
    local keys = call('ZRANGEBYLEX', index, passed and '(' .. request.after or '[' .. prefix, '(' .. prefix .. '\255',
      'LIMIT', 0, request.limit - #rows)
    for _, key in ipairs(keys) do
      rows[#rows + 1] = '{"key":' .. cjson.encode(key) .. ',"value":' .. show(key:match('\t(.*)')) .. '}'
    end
  end
  return '{"rows":' .. list(rows) .. '}'
end

local commands = {}

function commands.Acquire(request)
  local lease = load(LEASES, request.id)
  if lease and not lease.kept then
    save_lease(lease) -- WAIT covers only what this connection wrote
    return '{"holders":[],"lease":' .. show_lease(lease) .. '}'
  end
  local place = anyone_waits and load(WAITERS, request.id)
  if may_have(request.names, place and place.ticket or math.huge) then
    lease = grant(request)
    if place then
      remove_waiter(place)
    end
    return '{"holders":[],"lease":' .. show_lease(lease) .. '}'
  end
  if request.queue then
    if not place then
      enqueue(request)
    end
    call('ZADD', DEADLINES, now + WAITER_TTL_MS, 'W' .. request.id)
  end
  local holders, seen = {}, {}
  for_first_of_each_conflict(HELD, request.names, function(id)
    if not seen[id] then
      seen[id] = true
      holders[#holders + 1] = show_lease(load(LEASES, id))
    end
    return #holders < HOLDERS_SHOWN
  end)
  return '{"holders":' .. list(holders) .. '}'
end

function commands.KeepAlive(request)
  local retries = {}
  for _, id in ipairs(request.ids) do
    call('ZADD', DEADLINES, 'XX', now + WAITER_TTL_MS, 'W' .. id)
    if call('HEXISTS', WAITERS, id) == 0 or call('SISMEMBER', DUE, id) == 1 then
      retries[#retries + 1] = cjson.encode(id)
    end
  end
  return '{"ids":' .. list(retries) .. '}'
end

function commands.Leave(request)
  local any = false
  for _, id in ipairs(request.ids) do
    local waiter = load(WAITERS, id)
    if waiter and request.graceMs > 0 then
      call('ZADD', DEADLINES, now + request.graceMs, 'W' .. id)
    elseif waiter then
      remove_waiter(waiter)
    end
    any = any or waiter ~= false
  end
  return tostring(any)
end

function commands.Check(request)
  return found(live(request))
end

function commands.Find(request)
  return found(load(LEASES, call('HGET', NUMBERS, digits(request.number))))
end

function commands.Renew(request)
  local lease = live(request)
  return found(lease and renew(lease, request.ttlMs == 0 and lease.ttlMs or request.ttlMs))
end

function commands.Release(request)
  local lease = live(request)
  if not lease then
    return 'false'
  end
  record_lease(lease, 'ended', 'released', now)
  remove_lease(lease)
  if request.keepForMs > 0 then
    lease.kept, lease.expiresAt, lease.names = true, now + request.keepForMs, request.keepNames or lease.names
    index_lease(lease)
    save_lease(lease)
  end
  return 'true'
end

function commands.Revoke(request)
  local lease = load(LEASES, call('HGET', NUMBERS, digits(request.number)))
  if lease then
    remove_lease(lease)
    record_lease(lease, 'ended', 'revoked', now)
  end
  return tostring(lease ~= false)
end

function commands.Floor(request)
  call('HSET', META, 'format', FORMAT, 'number', digits(math.max(last_number, request.number)))
  return tostring(request.number > last_number)
end

function commands.NoteRefusal(request)
  local refusal = request.refusal
  record({at = now / 1000, type = 'write-refused', number = digits(refusal.number), names = {refusal.path},
    reason = refusal.code, fence = refusal.fence and digits(refusal.fence)})
  return 'true'
end

function commands.Sweep()
  call('SREM', DUE, '') -- changes nothing, but fails on a node that cannot be written, which is then not ready
  local deadline = call('ZRANGE', DEADLINES, 0, 0, 'WITHSCORES')[2]
  return deadline and digits(deadline - now) or '-1'
end

function commands.ListLeases(request)
  return scan(HELD, request.scan, function(id) return show_lease(load(LEASES, id)) end)
end

function commands.ListWaiters(request)
  return scan(QUEUE, request.scan, function(suffix) return show_waiter(load(WAITERS, suffix:sub(17))) end)
end

function commands.History(request)
  local last = tonumber(call('HGET', META, 'events')) or 0
  local before = math.min(request.before, last + 1)
  local events = call('LRANGE', EVENTS, last + 1 - before, last - before + request.limit)
  return '{"events":' .. list(events) .. ',"next":' .. digits(before - #events) .. '}'
end

-- Expire first, so that no command sees anything dead. A backlog is cleared over several calls: nil means "again".
local expired = call('ZRANGEBYSCORE', DEADLINES, '-inf', now, 'LIMIT', 0, EXPIRIES_PER_CALL)
for _, entry in ipairs(expired) do
  if entry:sub(1, 1) == 'W' then
    remove_waiter(load(WAITERS, entry:sub(2)))
  else
    local lease = load(LEASES, entry:sub(2))
    remove_lease(lease)
    if not lease.kept then
      record_lease(lease, 'ended', lease.expiresAt == lease.holdUntil and 'max-hold' or 'expired', lease.expiresAt)
    end
  end
end
wake()
if #expired == EXPIRIES_PER_CALL then
  return false
end
local reply = commands[ARGV[1]](cjson.decode(ARGV[2]))
wake()
return reply
