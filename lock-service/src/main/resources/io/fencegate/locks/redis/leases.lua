-- The lease rules for Redis: the twin of LeaseTable.java. One call runs Commands in turn.
-- ARGV: the channel on which waiters are woken, the bytes that keys share, and for each command its name in CommandType.java and its JSON.
-- The answer is a list of JSON replies, or of NO_ROOM in the place of one.
-- No key has a TTL, so the volatile-* eviction policies cannot take a lease. The keys are in docs/formats.md.

local META, LEASES, OLD_NUMBERS, HELD, WAITERS, QUEUE, DEADLINES, DUE, EVENTS, INTENTS, GRANTED, INCIDENTS, MINUTES = unpack(KEYS)
local FORMAT, WAITER_TTL_MS, HISTORY, HOLDERS_SHOWN, MAX_INTENTS = 4, 3000, 10000, 10, 10000
local EVENTS_PER_INCIDENT, MINUTES_KEPT = 5, 15
local EXPIRIES_PER_CALL = 200
local NO_ROOM = 'no room'
local call = redis.call

local meta = call('HMGET', META, 'format', 'number')
if (tonumber(meta[1]) or FORMAT) > FORMAT then
  return redis.error_reply('FORMAT the leases have format ' .. meta[1] .. ' and this version knows up to ' .. FORMAT
    .. '. Upgrade Fencegate.')
end
if tonumber(meta[1]) ~= FORMAT then
  -- Formats 1 and 2 had the numbers in a hash, which has no order. All else that they lack is optional.
  local numbers = call('HGETALL', OLD_NUMBERS)
  for i = 1, #numbers, 2 do
    call('ZADD', GRANTED, numbers[i], numbers[i + 1])
  end
  call('DEL', OLD_NUMBERS)
  call('HSET', META, 'format', FORMAT)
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

local function numbered(number)
  return load(LEASES, call('ZRANGEBYSCORE', GRANTED, number, number)[1] or false)
end

local function append(log, counter, json, kept)
  call('HINCRBY', META, counter, 1)
  if call('LPUSH', log, json) > kept then
    call('RPOP', log)
  end
end

-- MINUTES has a fixed number of fields, which are used in turn.
local function count(waited_ms)
  local minute = math.floor(now / 60000)
  local counts = load(MINUTES, minute % MINUTES_KEPT)
  if not counts or counts.at ~= minute * 60 then
    counts = {at = minute * 60, waits = 0, waitedMs = 0, longestWaitMs = 0, refused = 0}
  end
  if waited_ms then
    counts.waits, counts.waitedMs = counts.waits + 1, counts.waitedMs + waited_ms
    counts.longestWaitMs = math.max(counts.longestWaitMs, waited_ms)
  else
    counts.refused = counts.refused + 1
  end
  call('HSET', MINUTES, minute % MINUTES_KEPT, cjson.encode(counts))
end

local function record(event)
  local json = cjson.encode(event)
  append(EVENTS, 'events', json, HISTORY)
  if event.reason and event.reason ~= 'released' then
    append(INCIDENTS, 'incidents', json, HISTORY / EVENTS_PER_INCIDENT)
  end
  if event.waitedMs or event.type == 'write-refused' then
    count(event.waitedMs)
  end
end

local function record_end(lease, reason, at)
  record({at = at / 1000, type = 'ended', number = lease.number, names = lease.names, owner = lease.owner, reason = reason,
    heldMs = math.max(0, at - lease.acquiredAt)})
end

local function show_lease(lease, unsettled)
  return cjson.encode({number = lease.number, names = lease.names, owner = lease.owner, ttlMs = lease.ttlMs,
    acquiredAt = lease.acquiredAt / 1000, expiresInMs = lease.expiresAt - now, kept = lease.kept, mode = lease.mode,
    permits = lease.permits, unsettled = unsettled, key = lease.key})
end

local function show_waiter(waiter)
  return cjson.encode({ticket = waiter.ticket, names = waiter.names, owner = waiter.owner, since = waiter.since / 1000,
    mode = waiter.mode, permits = waiter.permits})
end

local function found(lease)
  return lease and '{"lease":' .. show_lease(lease) .. '}' or '{}'
end

-- HELD has a key 'GROUP ID' and QUEUE a key 'GROUP TICKET ID' for each name. Tickets there have 16 digits.
-- A group is all who hold or want one name in the same way. Scan.java describes the keys.

local MARKS = {exclusive = '', shared = '\1', semaphore = '\2'}

local function group_of(entry, name)
  return MARKS[entry.mode or 'exclusive'] .. name .. '\t' .. (entry.permits and entry.permits .. '\t' or '')
end

local function queue_key(waiter, name)
  return group_of(waiter, name) .. digits(1e15 + waiter.ticket) .. waiter.id
end

local function first_keys(index, prefix, after, limit)
  return call('ZRANGEBYLEX', index, after and '(' .. after or '[' .. prefix, '(' .. prefix .. '\255', 'LIMIT', 0, limit)
end

-- Visits the keys that start with the prefix, until the visitor says no.
local function for_each_key(index, prefix, visitor)
  local after
  local limit = 2
  repeat
    limit = math.min(4 * limit, 512)
    local keys = first_keys(index, prefix, after, limit)
    for _, key in ipairs(keys) do
      if not visitor(key) then
        return false
      end
      after = key
    end
  until #keys < limit
  return true
end

-- The first key of each index, as of the last look. It tells whether there is any, and any that is not exclusive.
local first_key = {}

-- The marks of the modes that can be in the entry's way, and that it can be in the way of.
local function rivals(index, entry)
  first_key[index] = first_key[index] or call('ZRANGE', index, 0, 0)[1] or ''
  local first = first_key[index]:byte(1)
  if not first then
    return {}
  end
  return first >= 32 and {''} or entry.mode == 'shared' and {'', '\2'} or {'', '\1', '\2'}
end

-- Whether each rival group whose name overlaps this one passes the test, which also gets the suffix of its first key.
local function all_groups(index, entry, name, test)
  local function visit(prefix, one_group)
    local after
    repeat
      local key = first_keys(index, prefix, after, 1)[1]
      if not key then
        return true
      end
      local group, suffix = key:match('^(.*\t)(.*)$')
      if not test(group, suffix) then
        return false
      end
      after = group .. '\255'
    until one_group
    return true
  end

  for _, mark in ipairs(rivals(index, entry)) do
    local slash = name:find('/', 1, true)
    while slash and slash < #name do
      if not visit(mark .. name:sub(1, slash) .. '\t', mark ~= '\2') then
        return false
      end
      slash = name:find('/', slash + 1, true)
    end
    if not visit(mark .. (slash and name or name .. '\t'), not slash and mark ~= '\2') then
      return false
    end
  end
  return true
end

-- The one rule: no conflict with a holder, and none with an earlier waiter. A semaphore conflicts with those of its own
-- group only once they use up its permits.
local function is_free(name, entry, ticket)
  local own = entry.permits and group_of(entry, name)
  return all_groups(HELD, entry, name, function(group) return group == own end)
    and all_groups(QUEUE, entry, name, function(group, suffix) return group == own or suffix:sub(1, 16) - 1e15 >= ticket end)
    and (not own or call('ZLEXCOUNT', HELD, '[' .. own, '(' .. own .. '\255')
      + call('ZLEXCOUNT', QUEUE, '[' .. own, '(' .. own .. digits(1e15 + ticket)) < entry.permits)
end

local function may_have(entry, ticket)
  for _, name in ipairs(entry.names) do
    if not is_free(name, entry, ticket) then
      return false
    end
  end
  return true
end

local freed = {}

-- Where a name is not free for one waiter, it is for no later one. A waiter stays due until it asks or leaves.
local function wake()
  local seen = {}
  local function wake_group(group, first)
    local name = group:match('^%c?([^\t]*)')
    local function wake_one(suffix)
      local waiter = load(WAITERS, suffix:sub(17))
      if not is_free(name, waiter, waiter.ticket) then
        return false
      end
      if (#waiter.names == 1 or may_have(waiter, waiter.ticket)) and call('SADD', DUE, waiter.id) == 1 then
        redis.pcall('PUBLISH', ARGV[1], waiter.id) -- an ACL may forbid it; KeepAlive then reports the waiter
      end
      return true
    end
    if not seen[group] and group:byte(1) >= 32 then
      wake_one(first)
    elseif not seen[group] then
      for_each_key(QUEUE, group, function(key)
        return call('SISMEMBER', DUE, key:sub(#group + 17)) == 1 or wake_one(key:sub(#group + 1))
      end)
    end
    seen[group] = true
    return true
  end

  first_key = {}
  for _, gone in ipairs(freed) do
    for _, name in ipairs(gone.names) do
      all_groups(QUEUE, gone, name, wake_group)
    end
  end
  freed = {}
end

-- INTENTS has a key 'PATH \t NUMBER \t ROOT \t ID' for each intent.

local function number_of_intent(key)
  return key:match('\t(%d+)\t')
end

-- Another lease that has left an intent in this one's folders has ended, or this one would not be live.
local function show_to_holder(lease)
  local unsettled = false
  for _, name in ipairs(lease.names) do
    unsettled = unsettled or name:sub(-1) == '/'
      and not for_each_key(INTENTS, name, function(key) return number_of_intent(key) == lease.number end)
  end
  return show_lease(lease, unsettled)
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

-- META counts roughly what the leases take, for all API keys and for each. Those from before format 4 have no key.
local function account(lease, sign)
  if lease.key then
    local bytes = 600
    for _, name in ipairs(lease.names) do
      bytes = bytes + 100 + 2 * #name
    end
    call('HINCRBY', META, 'bytes', sign * bytes)
    if call('HINCRBY', META, 'bytes:' .. lease.key, sign * bytes) == 0 then
      call('HDEL', META, 'bytes:' .. lease.key)
    end
  end
end

-- The rule of Share.java. Only Redis itself limits a key that is alone.
local function has_room(share)
  if not share.limited then
    return true
  end
  local taken = call('HMGET', META, 'bytes', 'bytes:' .. share.key)
  return not taken[2] or tonumber(taken[2]) <= 3 * (ARGV[2] - taken[1])
end

local function index_lease(lease)
  account(lease, 1)
  call('ZADD', GRANTED, lease.number, lease.id)
  for _, name in ipairs(lease.names) do
    call('ZADD', HELD, 0, group_of(lease, name) .. lease.id)
  end
end

local function remove_lease(lease)
  call('HDEL', LEASES, lease.id)
  account(lease, -1)
  call('ZREM', GRANTED, lease.id)
  call('ZREM', DEADLINES, 'L' .. lease.id)
  for _, name in ipairs(lease.names) do
    call('ZREM', HELD, group_of(lease, name) .. lease.id)
  end
  freed[#freed + 1] = {names = lease.names, mode = lease.mode}
end

local function unqueue(waiter)
  call('HDEL', WAITERS, waiter.id)
  call('SREM', DUE, waiter.id)
  call('ZREM', DEADLINES, 'W' .. waiter.id)
  for _, name in ipairs(waiter.names) do
    call('ZREM', QUEUE, queue_key(waiter, name))
  end
end

local function remove_waiter(waiter)
  unqueue(waiter)
  freed[#freed + 1] = waiter
end

local function live(request)
  local lease = load(LEASES, request.id)
  return lease and not lease.kept and lease.number == digits(request.number) and lease
end

local function grant(request, place)
  -- Following the clock keeps numbers rising after the whole state is lost.
  last_number = math.max(last_number + 1, micros)
  local number = digits(last_number)
  local lease = {id = request.id, number = number, names = request.names, owner = request.owner, acquiredAt = now,
    holdUntil = request.maxHoldMs == 0 and 0 or now + request.maxHoldMs, kept = false, mode = request.mode,
    permits = request.permits, key = request.share.key}
  call('HSET', META, 'number', number)
  index_lease(lease)
  record({at = now / 1000, type = 'granted', number = number, names = lease.names, owner = lease.owner,
    waitedMs = place and math.max(0, now - place.since) or nil})
  return renew(lease, request.ttlMs)
end

local function enqueue(request)
  local waiter = {id = request.id, ticket = call('HINCRBY', META, 'ticket', 1), names = request.names,
    owner = request.owner, since = now, mode = request.mode, permits = request.permits}
  call('HSET', WAITERS, waiter.id, cjson.encode(waiter))
  for _, name in ipairs(waiter.names) do
    call('ZADD', QUEUE, 0, queue_key(waiter, name))
  end
end

local function scan_keys(index, request)
  local keys = {}
  for _, prefix in ipairs(request.keyPrefixes) do
    -- Lua compares text by locale, so Redis is asked which of the two starting points comes later.
    local passed = call('ZLEXCOUNT', index, '[' .. prefix, '[' .. request.after) > 0
    for _, key in ipairs(first_keys(index, prefix, passed and request.after, request.limit - #keys)) do
      keys[#keys + 1] = key
    end
  end
  return keys
end

local function scan(index, request, show)
  local rows = {}
  for i, key in ipairs(scan_keys(index, request)) do
    rows[i] = '{"key":' .. cjson.encode(key) .. ',"value":' .. show(key:match('[^\t]*$'), key) .. '}'
  end
  return '{"rows":' .. list(rows) .. '}'
end

local commands = {}

function commands.Acquire(request)
  local lease = load(LEASES, request.id)
  if lease and not lease.kept then
    save_lease(lease) -- WAIT covers only what this connection wrote
    return '{"holders":[],"lease":' .. show_to_holder(lease) .. '}'
  end
  local place = #rivals(QUEUE, request) > 0 and load(WAITERS, request.id)
  if not place and not has_room(request.share) then
    return NO_ROOM
  end
  -- As GrantRule.ticketOfNewRequest
  local is_marker = #request.names == 1 and request.names[1]:find('/%.fencegate%-folder$')
  if may_have(request, place and place.ticket or is_marker and 0 or 8e15) then
    -- A waiter that becomes a holder frees nothing. A kept lease that shares its names gives its id up.
    if place then
      unqueue(place)
    end
    if lease then
      remove_lease(lease)
    end
    return '{"holders":[],"lease":' .. show_to_holder(grant(request, place)) .. '}'
  end
  if request.queue then
    if not place then
      enqueue(request)
    end
    call('ZADD', DEADLINES, now + WAITER_TTL_MS, 'W' .. request.id)
  end
  local holders, seen = {}, {}
  for _, name in ipairs(request.names) do
    all_groups(HELD, request, name, function(group)
      return for_each_key(HELD, group, function(key)
        local id = key:sub(#group + 1)
        if not seen[id] and #holders < HOLDERS_SHOWN then
          seen[id] = true
          holders[#holders + 1] = show_lease(load(LEASES, id))
        end
        return #holders < HOLDERS_SHOWN
      end)
    end)
  end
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
  local lease = live(request)
  return '{' .. (lease and '"lease":' .. show_to_holder(lease) .. ',' or '') .. '"lastNumber":' .. digits(last_number) .. '}'
end

function commands.RecordIntent(request)
  local lease = live(request)
  if not lease then
    return '{"recorded":false}'
  end
  -- Removing it first makes a repeat a write too, which WAIT then covers.
  local recorded = (lease.mode or 'exclusive') == 'exclusive'
    and (call('ZREM', INTENTS, request.key) == 1 or call('ZCARD', INTENTS) < MAX_INTENTS)
  if recorded then
    call('ZADD', INTENTS, 0, request.key)
  end
  return '{"lease":' .. show_lease(lease) .. ',"recorded":' .. tostring(recorded) .. '}'
end

function commands.ClearIntents(request)
  return tostring(#request.keys > 0 and call('ZREM', INTENTS, unpack(request.keys)) > 0)
end

function commands.ListIntents(request)
  return scan(INTENTS, request.scan, function(_, key)
    local lease = numbered(number_of_intent(key))
    return tostring(not lease or lease.kept)
  end)
end

function commands.Find(request)
  return found(numbered(digits(request.number)))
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
  record_end(lease, 'released', now)
  remove_lease(lease)
  if request.keepForMs > 0 then
    lease.kept, lease.expiresAt, lease.names = true, now + request.keepForMs, request.keepNames or lease.names
    index_lease(lease)
    save_lease(lease)
  end
  return 'true'
end

function commands.Revoke(request)
  local lease = numbered(digits(request.number))
  if lease then
    remove_lease(lease)
    record_end(lease, 'revoked', now)
  end
  return tostring(lease ~= false)
end

function commands.Floor(request)
  local raised = request.number > last_number
  last_number = math.max(last_number, request.number)
  call('HSET', META, 'number', digits(last_number))
  return tostring(raised)
end

function commands.Identify(request)
  call('HSETNX', META, 'id', request.proposed)
  return cjson.encode(call('HGET', META, 'id'))
end

function commands.NoteRefusal(request)
  local refusal = request.refusal
  record({at = now / 1000, type = 'write-refused', number = digits(refusal.number), names = {refusal.path},
    reason = refusal.code, fence = refusal.fence and digits(refusal.fence), key = refusal.key, owner = refusal.owner,
    successor = refusal.successor})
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

function commands.ListKeys(request)
  local keys = scan_keys(request.waiters and QUEUE or HELD, request.scan)
  return '{"keys":' .. (#keys > 0 and cjson.encode(keys) or '[]') .. '}'
end

function commands.ListOldest(request)
  local leases = {}
  for i, id in ipairs(call('ZRANGEBYSCORE', GRANTED, '(' .. digits(request.after), '+inf', 'LIMIT', 0, request.limit)) do
    leases[i] = show_lease(load(LEASES, id))
  end
  return '{"leases":' .. list(leases) .. '}'
end

function commands.Totals()
  local minutes = {}
  local last = math.floor(now / 60000)
  for minute = last - MINUTES_KEPT + 1, last do
    local json = call('HGET', MINUTES, minute % MINUTES_KEPT)
    if json and cjson.decode(json).at == minute * 60 then
      minutes[#minutes + 1] = json
    end
  end
  return '{"leases":' .. call('HLEN', LEASES) .. ',"waiters":' .. call('HLEN', WAITERS) .. ',"minutes":' .. list(minutes) .. '}'
end

function commands.History(request)
  local last = tonumber(call('HGET', META, request.incidents and 'incidents' or 'events')) or 0
  local before = math.min(request.before, last + 1)
  local events = call('LRANGE', request.incidents and INCIDENTS or EVENTS, last + 1 - before, last - before + request.limit)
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
      record_end(lease, lease.expiresAt == lease.holdUntil and 'max-hold' or 'expired', lease.expiresAt)
    end
  end
end
wake()
if #expired == EXPIRIES_PER_CALL then
  return false
end
local replies = {}
for i = 3, #ARGV, 2 do
  replies[#replies + 1] = commands[ARGV[i]](cjson.decode(ARGV[i + 1]))
  wake()
end
return replies
