/* tslint:disable */
/* eslint-disable */

/**
 * One run of a script, over as many attempts as it takes to give it all its input.
 */
export class Run {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Runs as far as the input in `world` allows, and gives the ending.
     */
    attempt(world: string): string;
    /**
     * Fails if the text has errors.
     */
    constructor(text: string, is_listing: boolean, host: any);
}

/**
 * The bytes of the `.zlc` file.
 */
export function compile(text: string, is_listing: boolean): Uint8Array;

/**
 * The listing of a `.zlc` file. It need not verify, so that it can be mended.
 */
export function disassemble(bytes: Uint8Array | number[]): string;

/**
 * The script in the standard style, unless it has errors.
 */
export function format(text: string): string | undefined;

/**
 * The problems, the coloured lines, and unless there are errors the data of the panes.
 */
export function inspect(text: string, is_listing: boolean): string;

/**
 * Takes one step of any size, and gives the machine after it.
 */
export function travel(text: string, is_listing: boolean, trip: string): string;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_run_free: (a: number, b: number) => void;
    readonly compile: (a: number, b: number, c: number) => [number, number, number, number];
    readonly disassemble: (a: number, b: number) => [number, number, number, number];
    readonly format: (a: number, b: number) => [number, number];
    readonly inspect: (a: number, b: number, c: number) => [number, number, number, number];
    readonly run_attempt: (a: number, b: number, c: number) => [number, number, number, number];
    readonly run_new: (a: number, b: number, c: number, d: any) => [number, number, number];
    readonly travel: (a: number, b: number, c: number, d: number, e: number) => [number, number, number, number];
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
