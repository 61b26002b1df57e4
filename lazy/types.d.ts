declare const GALLERY: string[];
declare const ndrangeLab: { run(experiment: Record<string, unknown>): Promise<Result>; current(): Promise<Result> };
declare module "*.css" {
  const text: string;
  export default text;
}

type Id = number[];
type Scalars = ArrayLike<number | bigint>;
type Spec = {
  value?: unknown;
  data?: unknown[];
  bytes?: number[];
  length?: number;
  fill?: unknown;
  seed?: number;
  localBytes?: number;
};
type Parameter = {
  name: string;
  declared: string;
  kind: string;
  scalar: string;
  isStruct: boolean;
  scalarsPerElement: number;
};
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
type BufferPair = { parameter: Parameter; before: Scalars; after: Scalars };
/** A buffer's name, and an index into it. */
type Spot = [string, number];

/** From worker/src/workbench/reply.rs. After a cancel or a crash, only the first two are there. */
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
  args?: string;
  dim?: number;
  width?: number;
  itemCount?: number;
  wgsl?: { text: string; lines: number[] };
  notOnGpu?: Problem;
  unchecked?: string;
  disagreement?: string;
  printed?: string;
  findings?: Finding[];
  buffers?: BufferPair[];
};

/** From worker/src/simulator/inspector.rs. */
type Region = { name: string; isLocal: boolean; length: number; elementBytes: number; writes: Uint8Array };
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

/** From worker/src/exercises/. */
type Exercise = { name: string; title: string; task: string; hints: string[]; starter: string; link: string };
type Outcome = {
  link: string;
  title: string;
  failure: { reason: string; message: string; element: Spot | null; item: Id | null } | null;
};

/** A program for the page's GPU, as src/ui/kernel_run.rs takes it. */
type OnGpu = (program: object, proceed: (done: number) => boolean) => Promise<Uint8Array<ArrayBuffer>[]>;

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
type Inside = () => { link: string; limits: Float64Array; samples: string[][]; set(key: string, text: string): void };

/** From worker/src/paste/. */
type Pasted = { title: string; rows: string[][]; keys: [string, string][]; unresolved: string[] };
