-- Drives `zengl lsp` with Neovim's own client: ZENGL=path/to/zengl nvim --headless --clean -S neovim.lua

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function run()
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder, "p")
  vim.fn.writefile({ "// Doubles.", "fun twice(n) return 2 * n; endfun", "class Point x; y; endclass" }, folder .. "/lib.zl")
  vim.fn.writefile({ "inc 'lib.zl';\r", "Point p;\r", "print '中😀'+twice(oops);\r" }, folder .. "/main.zl")
  vim.cmd("edit " .. folder .. "/main.zl")
  local main = vim.api.nvim_get_current_buf()
  local id = vim.lsp.start_client({ cmd = { os.getenv("ZENGL"), "lsp" }, root_dir = folder, flags = { debounce_text_changes = 0 } })
  vim.lsp.buf_attach_client(main, id)

  local function lines(buffer) return vim.api.nvim_buf_get_lines(buffer, 0, -1, true) end
  local function await_diagnostics(count)
    assert(vim.wait(60000, function() return #vim.diagnostic.get(main) == count end), "no diagnostics")
    return vim.diagnostic.get(main)
  end
  local function ask(method, at, more)
    assert(vim.fn.search(at, "cw") > 0, at)
    local parameters = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
    local answer = vim.lsp.buf_request_sync(main, "textDocument/" .. method, parameters, 60000)[id]
    return assert(answer.result, vim.inspect(answer))
  end

  local warning = await_diagnostics(1)[1]
  same(lines(main)[warning.lnum + 1]:sub(warning.col + 1, warning.end_col), "oops")
  assert(ask("hover", "twice").contents.value:find("fun twice%(n%).*Doubles"))
  same(ask("signatureHelp", "oops").signatures[1].label, "fun twice(n)")
  same(ask("definition", "twice").uri, vim.uri_from_fname(folder .. "/lib.zl"))
  same(#ask("references", "twice", { context = { includeDeclaration = true } }), 2)
  same(ask("documentSymbol", "inc")[1].name, "p")

  vim.lsp.util.apply_workspace_edit(ask("rename", "twice", { newName = "加倍" }), "utf-16")
  same(lines(vim.fn.bufnr(folder .. "/lib.zl"))[2], "fun 加倍(n) return 2 * n; endfun")
  vim.cmd("silent wall")
  vim.lsp.util.apply_text_edits(ask("formatting", "inc"), main, "utf-16")
  same(lines(main), { "inc 'lib.zl';", "Point p;", "print '中😀' + 加倍(oops);" })

  vim.api.nvim_buf_set_lines(main, -1, -1, true, { "oops = 1;" })
  await_diagnostics(0)
  vim.api.nvim_buf_set_lines(main, -1, -1, true, { "print p.;" })
  same(await_diagnostics(1)[1].severity, vim.diagnostic.severity.ERROR)
  same(vim.tbl_map(function(item) return item.label end, ask("completion", "p\\.\\zs;")), { "x", "y" })
end

local passed, problem = xpcall(run, debug.traceback)
io.stderr:write(passed and "the language server works with Neovim" or problem, "\n")
vim.cmd(passed and "qall!" or "cquit")
