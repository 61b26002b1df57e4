declare const GALLERY: string[];
declare const ndrangeLab: { run(experiment: Record<string, string>): Promise<unknown> };
declare module "*.css" {
  const text: string;
  export default text;
}

type Scalars = ArrayLike<number | bigint>;
type Spec = { value?: unknown; data?: unknown[]; bytes?: number[]; length?: number; fill?: unknown; seed?: number; localBytes?: number };
type Parameter = { name: string; declared: string; kind: string; scalar: string; isStruct: boolean; scalarsPerElement: number };
type Remark = { severity: "error" | "warning" | "info"; line: number; column?: number; message: string };

/** What src/bin/worker.rs sends. After a cancel or a crash, only the first two are there. */
type Answer = {
  status: string;
  errors: { code: string; message: string; line?: number }[];
  diagnostics?: Remark[];
  source?: string;
  wrapper?: string;
  kernels?: string[];
  kernel?: string;
  parameters?: Parameter[];
  specs?: Spec[];
  args?: string;
  width?: number;
  printed?: string;
  findings?: { line: number; message: string }[];
  buffers?: { parameter: Parameter; before: Scalars; after: Scalars }[];
};
