// The model that the page will ask for. A site draws its own picker from this.
import { faults, report, settings, sleep } from "./settings.js";

// Each is {name, id, in_submenu, locked}.
export const models = settings.models;

export class ModelChoice {
  model = models.find(({ id }) => id === settings.model);
  #onChange;

  constructor(onChange = () => {}) {
    this.#onChange = onChange;
    if (faults.resets_model_after_s !== null) {
      sleep(faults.resets_model_after_s).then(() => this.#set(models[0]));
    }
  }

  choose(id) {
    const model = models.find((model) => model.id === id);
    // On a real site this opens an offer to upgrade.
    if (model.locked) return report("press", { label: model.name });
    report("model", { id });
    this.#set(model);
  }

  #set(model) {
    this.model = model;
    this.#onChange();
  }
}
