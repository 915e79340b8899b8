- feature: orders
  file: frontend/src/pages/Orders.jsx
  defects:
    menu-item-without-handler:
      expect: {dead-control: [Edit]}
      replace: {' onSelect={() => setEdited(order)}': ''}
    dead-in-later-cards:
      expect: {dead-control: [Customer]}
      replace: {'onClick={() => toast(`': 'onClick={() => order === listed[0] && toast(`'}
    question-only-closes:
      expect: {not-persisted: [Delete, Continue]}
      replace: {'await api(`orders/${doomed.id}`, "DELETE");': ''}
- feature: orders
  file: frontend/src/pages/OrderForm.jsx
  defects:
    calendar-takes-no-day:
      expect: {dead-control: [Due]}
      replace: {' onSelect={(day) => change({ due_on: day?.toLocaleDateString("sv") })}': ''}
    select-takes-no-choice:
      expect: {dead-control: [Status]}
      replace: {' onValueChange={(status) => change({ status })}': ''}
- feature: packing
  file: frontend/src/pages/Packing.jsx
  defects:
    slider-unbound:
      expect: {dead-control: [Padding]}
      replace: {'value={[padding]} onValueChange={([value]) => setPadding(value)}': 'defaultValue={[2]}'}
    switch-without-handler:
      expect: {dead-control: [Insured]}
      replace: {' onCheckedChange={setInsured}': ''}
    icon-without-handler:
      expect: {dead-control: [trash]}
      replace: {' onClick={() => setParcels(parcels.filter((other) => other !== parcel))}': ''}
    chips-only-light-up:
      expect: {dead-control: [All, Small, Large]}
      replace: {'.filter((parcel) => size === "All" || parcel.size === size)': ''}
