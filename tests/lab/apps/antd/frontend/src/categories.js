export const CATEGORIES = [
  { value: "book", label: "图书" },
  { value: "food", label: "食品" },
  { value: "toy", label: "玩具" },
];

export const categoryName = (value) => CATEGORIES.find((category) => category.value === value).label;
