/** The MCP server's name. It has a file of its own so that importing it does not load the MCP library. */
export const SERVER_NAME = "branchmark";
