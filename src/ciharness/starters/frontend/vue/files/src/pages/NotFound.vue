<template>
  <h1 data-testid="not-found">404 Page not found</h1>
</template>
