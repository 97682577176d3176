-- For wrk: posts one binary request, to each of the given paths in turn, and prints the totals as JSON.
-- Arguments: the file with the body, the length of its JSON part, then the paths.
local requests, turn = {}, 0

function init(args)
  local file = assert(io.open(args[1], "rb"))
  wrk.method, wrk.path, wrk.body = "POST", args[3], file:read("*a")
  file:close()
  wrk.headers["Content-Type"] = "application/octet-stream"
  wrk.headers["Inference-Header-Content-Length"] = args[2]
  -- With no request function, wrk sends the same bytes each time and never calls Lua.
  if #args > 3 then
    for i = 3, #args do
      requests[i - 2] = wrk.format(nil, args[i])
    end
    request = function()
      turn = turn % #requests + 1
      return requests[turn]
    end
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests":%d,"seconds":%f,"errors":%d,"mean_ms":%f,"median_ms":%f,"p99_ms":%f}',
    summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency.mean / 1e3, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
