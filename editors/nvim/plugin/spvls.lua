if vim.g.loaded_spvls then
  return
end
vim.g.loaded_spvls = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('spvls requires Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.lsp.enable('spvls')
vim.api.nvim_set_hl(0, 'SpvlsCounterpart', { link = 'LspReferenceText', default = true })

local create_command = vim.api.nvim_create_user_command
local get_current_buf = vim.api.nvim_get_current_buf

create_command('SpvShowWgsl', function()
  require('spvls.wgsl_view').open(get_current_buf())
end, { desc = 'Show the module as WGSL, in a split that is synchronized with edits and the cursor' })

create_command('SpvShowCfg', function()
  require('spvls.block_list').open(get_current_buf(), vim.fn.line('.') - 1)
end, { desc = "List this function's blocks and their edges" })

for name, language in pairs({ SpvCompare = 'spvasm', SpvCompareWgsl = 'wgsl' }) do
  create_command(name, function(args)
    require('spvls.comparison').open(get_current_buf(), args.fargs[1], language)
  end, { desc = ('Compare the module with a file, as %s'):format(language), nargs = 1, complete = 'file' })
end

create_command('SpvTarget', function(args)
  require('spvls.target').select_target(get_current_buf(), args.fargs[1])
end, {
  desc = 'Select the target environment of the file',
  nargs = '?',
  complete = function(prefix)
    return require('spvls.target').complete_target(get_current_buf(), prefix)
  end,
})

create_command('SpvWrite', function(args)
  require('spvls.binary').write_binary(get_current_buf(), args.fargs[1])
end, { desc = 'Assemble the buffer into a .spv file', nargs = '?', complete = 'file' })

create_command('SpvGoto', function(args)
  require('spvls.binary').go_to_location(get_current_buf(), args.fargs[1])
end, { desc = 'Go to an id number (%1234) or a byte offset (0x1a4 or @420)', nargs = 1 })

local group = vim.api.nvim_create_augroup('spvls', {})

vim.api.nvim_create_autocmd({ 'BufEnter', 'CursorHold', 'FocusGained', 'ShellCmdPost' }, {
  group = group,
  pattern = '*.spv',
  callback = function(event)
    require('spvls.status').update_status(event.buf)
  end,
})

-- Neovim tells the server about a new name only at the next write, which `:file` does not do.
vim.api.nvim_create_autocmd('BufFilePre', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_clients({ name = 'spvls', bufnr = event.buf })[1]
    if client then
      vim.lsp.buf_detach_client(event.buf, client.id)
      vim.schedule(function()
        if vim.api.nvim_buf_is_loaded(event.buf) and require('spvls.server').has_spirv(event.buf) then
          vim.lsp.buf_attach_client(event.buf, client.id)
        end
      end)
    end
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = '*.spv',
  callback = function(event)
    require('spvls.binary').load_disassembly(event.buf)
  end,
})

vim.api.nvim_create_autocmd('BufWriteCmd', {
  group = group,
  pattern = '*.spv',
  callback = function(event)
    require('spvls.binary').save_disassembly(event.buf, event.match, vim.v.cmdbang == 1)
  end,
})

vim.api.nvim_create_autocmd({ 'FileWriteCmd', 'FileAppendCmd' }, {
  group = group,
  pattern = '*.spv',
  callback = function()
    require('spvls.server').report_error('Only a whole buffer can be written to a .spv file')
  end,
})

vim.api.nvim_create_autocmd({ 'BufEnter', 'CursorHold', 'FocusGained', 'ShellCmdPost' }, {
  group = group,
  callback = function(event)
    if vim.b[event.buf].spvls_is_disassembly then
      require('spvls.binary').reload_if_changed(event.buf)
    end
  end,
})
