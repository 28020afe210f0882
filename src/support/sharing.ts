export interface Resource {
  close?(): Promise<void>;
}

/** Values that are created once for each key, and closed together. */
export class Sharing {
  private readonly resources = new Map<string, Promise<Resource>>();
  /** They may still be in use, so they are closed with the rest. */
  private readonly forgotten: Promise<Resource>[] = [];

  readonly shared = <T extends object>(key: string, create: () => Promise<T & Resource>): Promise<T> => {
    const known = this.resources.get(key);
    if (known) return known as Promise<T>;
    const created = create();
    this.resources.set(key, created);
    created.catch(() => {
      if (this.resources.get(key) === created) this.resources.delete(key);
    });
    return created;
  };

  /** Each value is created anew when it is next asked for. */
  forget(): void {
    this.forgotten.push(...this.resources.values());
    this.resources.clear();
  }

  async close(): Promise<void> {
    const settled = await Promise.allSettled([...this.forgotten.splice(0), ...this.resources.values()]);
    this.resources.clear();
    await Promise.all(settled.map((result) => (result.status === "fulfilled" ? result.value.close?.() : undefined)));
  }
}
