--- Opens .spv files as editable disassembly, writes them, and goes to a location in them.
local server = require('spvls.server')
local status = require('spvls.status')

local M = {}

--- Returns a value that changes whenever the file does, or nil if it does not exist.
---@param path string
---@return string?
local function get_file_state(path)
  local stat = vim.uv.fs_stat(path)
  return stat and ('%d.%d:%d'):format(stat.mtime.sec, stat.mtime.nsec, stat.size)
end

---@param buf integer
---@return boolean
local function has_changed_on_disk(buf)
  local state = get_file_state(vim.api.nvim_buf_get_name(buf))
  return state ~= nil and state ~= vim.b[buf].spvls_file_state
end

--- On Windows, an autocommand's file name has slashes where the buffer's name has backslashes.
---@param buf integer
---@param path string an absolute path
---@return boolean
function M.is_buffer_file(buf, path)
  local options = { expand_env = false }
  return vim.fs.normalize(path, options) == vim.fs.normalize(vim.api.nvim_buf_get_name(buf), options)
end

--- Applies the edits that give each new id a fixed number. Neovim does not request them for a BufWriteCmd.
---@param buf integer
local function apply_save_edits(buf)
  local client, method = server.get_client(buf), 'textDocument/willSaveWaitUntil'
  if client and client:supports_method(method) then
    local params = { textDocument = { uri = vim.uri_from_bufnr(buf) }, reason = 1 }
    local response = client:request_sync(method, params, server.TIMEOUT_MS, buf)
    vim.lsp.util.apply_text_edits(response and response.result or {}, buf, client.offset_encoding)
  end
end

--- Runs the spvls command-line tool, and reports any failure.
---@param arguments string[]
---@param options vim.SystemOpts
---@return vim.SystemCompleted?
local function run_tool(arguments, options)
  local command = server.build_command(unpack(arguments))
  if not command then
    return server.report_error('The executable was not found. ' .. server.INSTALL_HINT)
  end
  local result = vim.system(command, options):wait()
  if result.code ~= 0 then
    server.report_error(vim.trim(result.stderr))
  end
  return result
end

--- Replaces the content of `buf` with the disassembly of its file.
---@param buf integer
function M.load_disassembly(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  local options = vim.bo[buf]
  options.swapfile = false
  vim.b[buf].spvls_file_state = get_file_state(path)
  local result = run_tool({ 'dis', '--round-trip', path }, { text = true })
  -- A truncated binary fails, but its complete instructions are printed.
  if result and result.stdout ~= '' then
    local undolevels = options.undolevels
    options.modifiable = true
    options.readonly = false
    -- Otherwise an undo would empty the buffer.
    options.undolevels = -1
    vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(result.stdout, '\n', { trimempty = true }))
    options.undolevels = undolevels
    vim.b[buf].spvls_is_disassembly = true
    options.modified = false
    options.filetype = 'spvasm'
  end
  options.modifiable = result ~= nil and result.code == 0
  options.readonly = not options.modifiable or vim.fn.filewritable(path) == 0
end

--- Reloads `buf` if its binary has changed, unless that would discard edits. 'autoread' ignores a BufReadCmd buffer.
---@param buf integer
function M.reload_if_changed(buf)
  if vim.b[buf].spvls_is_disassembly and not vim.bo[buf].modified and has_changed_on_disk(buf) then
    M.load_disassembly(buf)
  end
end

--- Assembles `buf` into `path`. On failure, the file is unchanged and the buffer stays modified.
---@param buf integer
---@param path string an absolute path
---@param is_forced boolean whether to overwrite a change on disk
function M.save_disassembly(buf, path, is_forced)
  local is_own_file = M.is_buffer_file(buf, path)
  local has_instruction = vim.iter(vim.api.nvim_buf_get_lines(buf, 0, -1, true)):any(function(line)
    return line:find('^%s*[^%s;]') ~= nil
  end)
  if not has_instruction or not vim.bo[buf].modifiable then
    return server.report_error('The buffer does not contain a complete module, so it was not saved')
  elseif is_own_file and not is_forced and has_changed_on_disk(buf) then
    return server.report_error('The binary has changed on disk: :write! overwrites it, and :edit! reloads it')
  end
  apply_save_edits(buf)
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, true)
  -- The working directory selects the spvls.toml for stdin.
  local result = run_tool({ 'as', '-', '-o', path }, { stdin = lines, cwd = vim.fs.dirname(path) })
  if not result or result.code ~= 0 then
    return
  end
  if is_own_file then
    vim.b[buf].spvls_file_state = get_file_state(path)
    vim.bo[buf].modified = false
  end
  vim.notify('Wrote ' .. vim.fn.fnamemodify(path, ':~:.'))
end

---@param buf integer
---@param query string an id number or a byte offset
function M.go_to_location(buf, query)
  server.execute_command(buf, 'spvls.locate', { query, server.get_cursor_line(buf) }, function(range)
    local location = { uri = vim.uri_from_bufnr(buf), range = range }
    vim.lsp.util.show_document(location, server.get_client(buf).offset_encoding)
  end)
end

---@param buf integer
---@param path? string by default, the source path with the suffix .spv
---@param line? integer a line of the module; by default, the cursor line
function M.write_binary(buf, path, line)
  local name = vim.api.nvim_buf_get_name(buf)
  if not path and vim.endswith(name:lower(), '.spv') then
    return M.save_disassembly(buf, name, false)
  end
  local arguments = { path and vim.fn.fnamemodify(path, ':p') or vim.NIL, line or server.get_cursor_line(buf) }
  server.execute_command(buf, 'spvls.writeSpv', arguments, function(result)
    local message = 'Wrote ' .. vim.fn.fnamemodify(result.path, ':~:.')
    if result.errors then
      message = ('%s; the module is invalid (%s)'):format(message, status.format_error_count(result.errors))
    end
    vim.notify(message, result.errors and vim.log.levels.WARN or vim.log.levels.INFO)
  end)
end

return M
