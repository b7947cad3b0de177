---@param buf integer negative if there is only a file name
---@param count integer
---@return string
local function read_first_lines(buf, count)
  return buf < 0 and '' or table.concat(vim.api.nvim_buf_get_lines(buf, 0, count, false), '\n')
end

vim.filetype.add({
  extension = {
    spvasm = 'spvasm',
    amber = 'amber',
    shader_test = 'vkscript',
    vk_shader_test = 'vkscript',
    vkscript = 'vkscript',
  },
  pattern = {
    ['.*'] = {
      function(path, buf)
        local first_line = read_first_lines(buf or -1, 1)
        if vim.startswith(first_line, '; SPIR-V') then
          return 'spvasm'
        elseif vim.startswith(first_line, '#!amber') then
          return 'amber'
        end
        -- SPIRV-Cross uses the same names for the GLSL that it generates from these files.
        local is_candidate = vim.fs.basename(path):find('.asm.', 1, true)
        return is_candidate and read_first_lines(buf or -1, 100):find('OpCapability') and 'spvasm' or nil
      end,
      { priority = 10 },
    },
  },
})
