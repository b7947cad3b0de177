--- Attaches the server to host files, such as C++ and Amber, once they contain SPIR-V.
local M = {}

--- An instruction at the start of a line or a raw string, an Amber shader, or the magic number.
local SPIRV_PATTERN = [[\v\C%(^|R"[^(]*\()\s*%(\%\w+\s*\=\s*Op\u|Op\u\w*\s+[%"]|OpCapability>)]]
  .. [[|SPIRV-%(ASM|HEX)|0[xX]0?7230203|0x03,\s*0x02,\s*0x23]]

--- Requests about a whole file, which are left to the host's own language server.
local WHOLE_FILE_METHODS = {
  'textDocument/documentSymbol',
  'textDocument/foldingRange',
  'textDocument/formatting',
  'textDocument/rangeFormatting',
}

---@param method string
---@return boolean
local function is_supported_in_host(method)
  if method == 'textDocument/rename' then
    -- Neovim asks every client in turn, and reports a failure if the last one declines.
    return vim.fn.expand('<cWORD>'):find('%%[%w_]') ~= nil
  end
  return not vim.list_contains(WHOLE_FILE_METHODS, method)
end

--- One client serves both assembly and host buffers, so its capabilities must depend on the buffer.
---@param client vim.lsp.Client
function M.restrict_methods(client)
  local supports_method = client.supports_method
  client.supports_method = function(self, method, buf)
    local target = type(buf) == 'number' and buf or 0
    local is_host = vim.api.nvim_buf_is_valid(target) and vim.b[target].spvls_is_host
    return (not is_host or is_supported_in_host(method)) and supports_method(self, method, buf)
  end
end

--- Calls `attach` once `buf` needs the server. As `root_dir`, this passes no directory, so `root_markers` apply.
---@param buf integer
---@param attach fun()
function M.wait_for_spirv(buf, attach)
  local group = vim.api.nvim_create_augroup('spvls.hosts', { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buf })
  vim.b[buf].spvls_is_host = nil
  if vim.bo[buf].filetype == 'spvasm' then
    return attach()
  end
  local function attach_if_spirv(first_line, last_line)
    local lines = vim.api.nvim_buf_get_lines(buf, math.max(first_line - 1, 0), last_line, false)
    if vim.fn.match(lines, SPIRV_PATTERN) >= 0 then
      vim.b[buf].spvls_is_host = true
      attach()
    end
    return vim.b[buf].spvls_is_host
  end
  if not attach_if_spirv(1, -1) then
    vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
      group = group,
      buffer = buf,
      callback = function()
        return attach_if_spirv(vim.fn.line("'["), vim.fn.line("']"))
      end,
    })
  end
end

return M
