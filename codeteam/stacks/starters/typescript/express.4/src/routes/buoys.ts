import { Router } from 'express';
import { createBuoy, deleteBuoy, getBuoy, listBuoys, updateBuoy } from '../controllers/buoys';

export const buoysRouter = Router();

buoysRouter.post('/', createBuoy);
buoysRouter.get('/', listBuoys);
buoysRouter.get('/:id', getBuoy);
buoysRouter.put('/:id', updateBuoy);
buoysRouter.delete('/:id', deleteBuoy);
