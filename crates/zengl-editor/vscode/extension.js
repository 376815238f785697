// Starts `zengl lsp` for open scripts, and `zengl dap` for each debugging session.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {string} subcommand @returns {{command: string, args: string[]}} */
function zengl(subcommand) {
  const settings = vscode.workspace.getConfiguration("zengl");
  return { command: settings.get("path", "zengl"), args: [subcommand, ...settings.get("sourceFlags", [])] };
}

/** @param {vscode.ExtensionContext} context @returns {Promise<void>} */
exports.activate = async (context) => {
  const client = new LanguageClient("zengl", zengl("lsp"), { documentSelector: [{ language: "zengl" }] });
  context.subscriptions.push(
    client,
    vscode.debug.registerDebugAdapterDescriptorFactory("zengl", {
      createDebugAdapterDescriptor() {
        const { command, args } = zengl("dap");
        return new vscode.DebugAdapterExecutable(command, args);
      },
    }),
    // Without a launch.json, F5 debugs the open script.
    vscode.debug.registerDebugConfigurationProvider("zengl", {
      resolveDebugConfiguration: (folder, given) => ({
        cwd: folder?.uri.fsPath ?? "${fileDirname}",
        ...(given.type ? {} : { type: "zengl", request: "launch", name: "Debug this script", program: "${file}" }),
        ...given,
      }),
    }),
  );
  await client.start();
};
