declare const ndrangeLab: { run(experiment: Record<string, unknown>): Promise<Result>; current(): Promise<Result> };
declare module "*.css" {
  const text: string;
  export default text;
}

type Id = number[];
type Scalars = ArrayLike<number | bigint> & ArrayBufferView<ArrayBuffer> & { BYTES_PER_ELEMENT: number };
type Spec = {
  value?: unknown;
  data?: unknown[];
  bytes?: number[];
  length?: number;
  fill?: unknown;
  seed?: number;
  localBytes?: number;
};
type Parameter = { name: string; declared: string; kind: string; scalar: string; isStruct: boolean };
type Remark = { severity: "error" | "warning" | "info"; line: number; column?: number; message: string };
type Problem = { code: string; message: string; line?: number };
type Finding = {
  kind: string;
  line: number;
  message: string;
  count: number;
  items: Id[];
  buffer?: string;
  index?: number;
};
/** `lanes` counts the scalars in one element. */
type BufferPair = { parameter: Parameter; lanes: number; before: Scalars; after: Scalars };
type Bytes = { memory: Uint8Array<ArrayBuffer> };
/** A buffer's name, and an index into it. */
type Spot = [string, number];

/** From src/ui/answer.rs, once lazy/workbench/main.js has read its buffers and its arguments. */
type Answer = {
  status: string;
  errors: Problem[];
  diagnostics?: Remark[];
  source?: string;
  wrapper?: string;
  kernels?: string[];
  kernel?: string;
  parameters?: Parameter[];
  specs?: Spec[];
  dim?: number;
  width?: number;
  wgsl?: { text: string; lines: number[] };
  notOnGpu?: Problem;
  unchecked?: string;
  disagreement?: string;
  printed?: string;
  findings?: Finding[];
  buffers?: BufferPair[];
};

type RawAnswer = Omit<Answer, "buffers"> & {
  args: string;
  buffers: (Omit<BufferPair, "before" | "after"> & { before: Bytes; after: Bytes })[];
};

/** From crates/trace/src/inspection.rs. */
type Region = { name: string; isLocal: boolean; length: number; elementBytes: number; writes: Bytes };
type Visit = { item: Id; region: number; index: number; line: number; verb: string };
type Row = { line: number; turn: number; access: [number, string] | null; lanes: (number | null)[] };
type Moment = { line: number; stop: "line" | "barrier" | "end"; variables: [string, string][]; localWrites: number };
type Inspection = {
  regions: Region[];
  byItem: Visit[];
  ofElement: Visit[];
  subgroup: Id[];
  rows: Row[];
  moments: Moment[];
  localWrites: [number, number, string][];
  cut: string[];
  /** The one that `ofElement` is about. */
  element?: Spot;
};

/** From src/ui/bridge.rs. */
type Exercise = { name: string; title: string; task: string; hints: string[]; starter: string; link: string };
type Outcome = {
  link: string;
  title: string;
  failure: { message: string; element: Spot | null; item: Id | null } | null;
};

/** From src/ui/script.rs. */
type Item = {
  enqueue: number;
  globalId: Id;
  localId: Id;
  groupId: Id;
  localSize: Id;
  padding: boolean;
  arrival?: number;
};
type Result = {
  status: string;
  engine: string;
  errors: Problem[];
  itemCount: number;
  agreed: number | null;
  buffers: Record<string, (number | bigint)[]>;
  items(start: number, count: number): Promise<Item[]>;
};

/** From src/ui/bridge.rs. */
type Bridge = {
  change(how: string, text: string): void;
  setMode(mode: string): void;
  mark(ids: Uint32Array, areFromGpu: boolean): void;
  cancel(): void;
  link(): string;
  samples(): string[][];
  gallery(): { title: string; link: string }[];
  exercises(): Exercise[];
  grade(name: string, source: string): Promise<Outcome[]>;
  readPasted(text: string): Promise<Pasted[]>;
  hostProgram(): Promise<string>;
  inspect(focus: { item: Id; element?: Spot }): Promise<Inspection | null>;
};
type Pasted = { title: string; rows: string[][]; keys: [string, string][]; unresolved: string[] };
