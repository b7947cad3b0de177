--- Handles the `spvls/status` notification: sets b:spvls_status, and fires the SpvlsChecked event.
local M = {}

---@class spvls.Status
---@field uri string
---@field target string
---@field spirv string
---@field errors integer
---@field regions? integer absent for an assembly file with one module

---@param count integer
---@return string
function M.format_error_count(count)
  return ('%d %s'):format(count, count == 1 and 'error' or 'errors')
end

--- The last status of each buffer, and the client that sent it.
---@type table<integer, { client_id: integer, text: string? }>
local entries = {}

---@param buf integer
function M.update_status(buf)
  if not entries[buf] or not vim.api.nvim_buf_is_loaded(buf) then
    entries[buf] = nil
    return
  end
  local is_deleted = vim.b[buf].spvls_is_disassembly and not vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  vim.b[buf].spvls_status = is_deleted and 'The .spv was deleted' or entries[buf].text
  vim.cmd.redrawstatus({ bang = true })
end

--- The `on_exit` callback of the client.
M.handle_exit = vim.schedule_wrap(function(_, _, client_id)
  for buf, entry in pairs(entries) do
    if entry.client_id == client_id then
      entry.text = entry.text and 'spvls is not running'
      M.update_status(buf)
    end
  end
end)

---@param status spvls.Status
---@param context lsp.HandlerContext
function M.handle_notification(_, status, context)
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buf in pairs(client and client.attached_buffers or {}) do
    if vim.uri_from_bufnr(buf) == status.uri then
      local summary = status.errors == 0 and 'valid' or M.format_error_count(status.errors)
      local text = status.regions ~= 0 and ('%s: %s'):format(status.target, summary) or nil
      entries[buf] = { client_id = context.client_id, text = text }
      vim.b[buf].spvls_target = status.target
      M.update_status(buf)
      vim.api.nvim_exec_autocmds('User', { pattern = 'SpvlsChecked', modeline = false, data = { buf = buf } })
    end
  end
end

return M
