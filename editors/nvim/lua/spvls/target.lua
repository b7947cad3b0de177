--- :SpvTarget: selects the target environment of a buffer.
local server = require('spvls.server')

local M = {}

---@param client vim.lsp.Client?
---@return string[]
local function request_targets(client)
  local params = { command = 'spvls.targets', arguments = {} }
  local response = client and client:request_sync('workspace/executeCommand', params, server.TIMEOUT_MS)
  return response and response.result or {}
end

--- Puts the current target first, and then webgpu, which would otherwise be last of more than twenty.
---@param targets string[]
---@param current_target? string
---@return string[]
local function order_targets(targets, current_target)
  local ranks = {}
  for index, target in ipairs(targets) do
    ranks[target] = target == current_target and -1 or target == 'webgpu' and 0 or index
  end
  table.sort(targets, function(left, right)
    return ranks[left] < ranks[right]
  end)
  return targets
end

---@param buf integer
---@param prefix string
---@return string[]
function M.complete_target(buf, prefix)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, prefix)
  end, request_targets(server.get_client(buf)))
end

---@param buf integer
---@param name? string if absent, the user selects one from a list
function M.select_target(buf, name)
  local function set_target(target)
    if target then
      server.execute_command(buf, 'spvls.setTarget', { target, server.get_cursor_line(buf) })
    end
  end
  if name then
    set_target(name)
  elseif server.require_client(buf) then
    local current_target = vim.b[buf].spvls_target
    vim.ui.select(order_targets(request_targets(server.get_client(buf)), current_target), {
      prompt = 'Select the target environment:',
      format_item = function(target)
        return target == current_target and target .. ' (current)' or target
      end,
    }, set_target)
  end
end

return M
