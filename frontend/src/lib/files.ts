/** The files of a drop, with folders walked. Each is named by its path within the drop. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  // The browser empties the transfer at the first await.
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length ? (await Promise.all(entries.map(walk))).flat() : [...transfer.files];
}

export const pickedFiles = (files: FileList) => [...files].map((file) => rename(file, file.webkitRelativePath));

async function walk(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [rename(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: File[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

const rename = (file: File, path: string) => (path ? new File([file], path, { type: file.type }) : file);

export function save(content: Blob, fileName: string) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A file as a data URL, or nothing if the browser cannot show it, as with a PDF or a TIFF. */
export async function asPicture(file: File): Promise<string | undefined> {
  if (!/^image\/(png|jpeg|webp|gif|bmp)$/.test(file.type)) return undefined;
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}

export const jpegUrl = (base64: string | undefined) => base64 && `data:image/jpeg;base64,${base64}`;
